"""Scores quantiles on real regression tables, with each label used only once it has arrived.

    python xtask/peers/table_quantiles.py TABLE.csv.gz ... [--tools A,B] [--driftline BIN]

It rewrites those tables' and tools' lines of reports/tables/quantiles.csv. The pinball loss is the
mean over the levels 0.1, 0.5 and 0.9, and the first tenth of the rows is not scored. For driftline
it also gives how often the 90% interval held the label, in each fifth of the rows by prediction.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from table_replay import Replay, load
from table_trees import refitted_trees

RECORDS = Path(__file__).parents[2] / "reports/tables/quantiles.csv"
LEVELS = (0.1, 0.5, 0.9)
TOOLS = ("driftline", "LightGBM", "LightGBM with history")


def pinball_loss(table: Replay, quantiles: NDArray) -> str:
    errors, levels = (table.labels[:, None] - quantiles)[table.unscored :], np.array(LEVELS)
    return f"{np.maximum(levels * errors, (levels - 1) * errors).mean():.6g}"


def score_lightgbm(table: Replay, with_history: bool) -> dict[str, str]:
    """One model for each level. Sorting their answers undoes crossings, and lowers the loss."""
    answers = [refitted_trees(table, with_history, level) for level in LEVELS]
    return {"pinball_loss": pinball_loss(table, np.sort(np.column_stack(answers)))}


def score_driftline(table: Replay, path: Path, command: str) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--task", "regression", "--time", "time", "--label-time", "known"]
        options += ["--quantiles", ",".join(map(str, LEVELS)), "--predictions", f"{folder}/out.csv"]
        subprocess.run([command, "run", path, *options], check=True, capture_output=True)
        served = pd.read_csv(f"{folder}/out.csv").assign(label=table.labels)
    scored = served[table.unscored :]
    fifths = pd.qcut(scored.prediction.rank(method="first"), 5, labels=False)
    held = scored.label.between(scored.lower, scored.upper).groupby(fifths).mean()
    loss = pinball_loss(table, served[[f"q{level}" for level in LEVELS]].to_numpy())
    return {"pinball_loss": loss, "coverage": " ".join(f"{100 * share:.1f}" for share in held)}


def main() -> None:
    parser = argparse.ArgumentParser(description="Scores quantiles on real regression tables.")
    parser.add_argument("tables", nargs="+", type=Path, help="each regression/<name>.csv.gz")
    parser.add_argument("--tools", default=",".join(TOOLS), help="names, separated by commas")
    parser.add_argument("--driftline", default="driftline", help="the command")
    arguments = parser.parse_args()
    if unknown := set(arguments.tools.split(",")) - set(TOOLS):
        parser.error(f"unknown tool `{unknown.pop()}`; the tools are {', '.join(TOOLS)}")
    for path in arguments.tables:
        table = load(path)
        for tool in arguments.tools.split(","):
            if tool == "driftline":
                scores = score_driftline(table, path, arguments.driftline)
            else:
                scores = score_lightgbm(table, with_history=tool != "LightGBM")
            new = pd.DataFrame([{"table": table.name, "tool": tool, **scores}])
            print(new.to_csv(index=False, header=False), end="", flush=True)
            records = pd.concat([pd.read_csv(RECORDS, dtype=str), new])
            records = records.drop_duplicates(["table", "tool"], keep="last")
            records.sort_values(["table", "tool"]).to_csv(RECORDS, index=False)


if __name__ == "__main__":
    main()
