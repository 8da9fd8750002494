"""Times `driftline predict` and LightGBM on a million rows: scoring.py DRIFTLINE FOLDER TABLE.

Both models learn the real table first, which is not timed. The rows to score are that table again
and again, each time after its own end. Each side loads its model, reads that CSV and writes a CSV,
on every core. LightGBM has its defaults, and its time leaves out starting Python and importing.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import lightgbm
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from table_trees import MAX_CATEGORIES, WINDOW

ROWS = 1_000_000

driftline, folder, path = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
rows, ours, theirs, scores = (
    folder / f"scoring.{suffix}" for suffix in ("csv", "model", "lightgbm", "out.csv")
)
table = pd.read_csv(path, parse_dates=["time"])
labels = table.pop("label").astype("category").cat.codes
del table["known"]
texts = table.select_dtypes(exclude=["number", "datetime"]).columns
few = [name for name in texts if table[name].nunique() <= MAX_CATEGORIES]
read = ["time", *table.select_dtypes("number"), *few]


def features(frame):
    clock = frame["time"].astype("datetime64[s]").dt
    calendar = {"hour": clock.hour, "weekday": clock.day_of_week, "month": clock.month}
    return frame[read[1:]].astype(dict.fromkeys(few, "category")).assign(**calendar)


def score_by_lightgbm():
    frame = pyarrow.csv.read_csv(rows, convert_options=pa.csv.ConvertOptions(include_columns=read))
    probabilities = lightgbm.Booster(model_file=theirs).predict(features(frame.to_pandas()))
    pyarrow.csv.write_csv(pa.table({"probability": probabilities}), scores)


def command(*arguments):
    subprocess.run([driftline, *arguments], check=True, capture_output=True)


span = (table["time"].max() - table["time"].min()).ceil("7D")
later = (table.assign(time=table["time"] + span * n) for n in range(1, 2 + ROWS // len(table)))
pd.concat(later).head(ROWS).to_csv(rows, index=False)
command("run", path, "--time", "time", "--label-time", "known", "--save", ours)
trees = lightgbm.LGBMClassifier(verbose=-1).fit(features(table)[-WINDOW:], labels[-WINDOW:])
trees.booster_.save_model(theirs)

for tool, score in {
    "auto": lambda: command("predict", ours, rows, "--predictions", scores),
    "LightGBM": score_by_lightgbm,
}.items():
    scores.unlink(missing_ok=True)
    start = time.perf_counter()
    score()
    seconds = time.perf_counter() - start
    print(
        json.dumps(
            {
                "tool": tool,
                "rows": pd.read_csv(scores)["probability"].count().item(),
                "seconds": seconds,
            }
        )
    )
