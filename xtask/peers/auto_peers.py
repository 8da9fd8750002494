"""Runs the peers of `auto` at their default settings, and records their test-then-train errors.

    python xtask/peers/auto_peers.py FILE ... [--moa moa.jar] [--peers A,B] [--out peers.csv]

Each FILE is a published stream (Spam and Intrusion as `cargo xtask evaluate-auto` unpacks them into
.cache/streams) or one written by auto_streams.py. Results replace those of the same stream and
peer in the output, and leave the others. MOA runs only if its jar is given, and only on tables of
up to 200 columns and LIBSVM files of up to 100 features.
"""

import argparse
import csv
import fnmatch
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from auto_streams import Stream, load
from river import linear_model, optim, preprocessing

RECORDS = Path(__file__).parents[2] / "reports/auto/peers.csv"
NAMES = {"bank-additional-full": "bank", "electricity-normalized": "elec2"}

# Counts a peer's errors, given a scratch folder; `None` if it cannot take the stream.
Peer = Callable[[Stream, Path], int | None]


def output_of(command: list[str], folder: Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, check=False)
    if done.returncode != 0:
        sys.exit(f"`{' '.join(command)}` failed:\n{done.stderr}")
    return done.stdout


def vowpal_wabbit(flags: list[str], stream: Stream, scratch: Path) -> int:
    if not (scratch / "rows.vw").exists():
        with (scratch / "rows.vw").open("w") as out:
            for features, label in stream.rows:
                cells = " ".join(f"{name}:{value}" for name, value in features.items() if value)
                out.write(f"{1 if label else -1} | {cells}\n")
    options = [
        "-d",
        "rows.vw",
        "-p",
        "answers",
        "--quiet",
        "--loss_function",
        "logistic",
        "--binary",
    ]
    output_of([sys.executable, "-m", "vowpalwabbit", *options, *flags], scratch)
    answers = zip((scratch / "answers").read_text().split(), stream.rows, strict=True)
    return sum((float(answer) > 0) != label for answer, (_, label) in answers)


def river(build: Callable[[], Any], stream: Stream, _scratch: Path) -> int:
    model, errors = build(), 0
    for features, label in stream.rows:
        errors += bool(model.predict_one(features)) != label
        model.learn_one(features, label)
    return errors


def write_arff(table: pd.DataFrame, path: Path) -> None:
    header, table = ["@relation stream"], table.copy()
    for at, name in enumerate(table):
        kind = "{0,1}" if name == "label" else "numeric"
        if not pd.api.types.is_numeric_dtype(table[name]):
            table[name] = table[name].astype("category").cat.codes + 1
            kind = "{" + ",".join(map(str, range(table[name].max() + 1))) + "}"
        header.append(f"@attribute x{at} {kind}")
    body = table.astype(dict.fromkeys(table.select_dtypes(bool), int))
    path.write_text(
        "\n".join([*header, "@data", body.to_csv(header=False, index=False, na_rep="?")])
    )


def moa(jar: Path | None, learner: str, stream: Stream, scratch: Path) -> int | None:
    if jar is None or stream.table is None or stream.table.shape[1] > 200:
        return None
    write_arff(stream.table, scratch / "rows.arff")
    rows = len(stream.rows)
    source = "ArffFileStream -f rows.arff"
    task = f"EvaluateInterleavedTestThenTrain -l ({learner}) -f {rows} -s ({source})"
    lines = output_of(["java", "-cp", str(jar.resolve()), "moa.DoTask", task], scratch)
    last = list(csv.DictReader(line for line in lines.splitlines() if line))[-1]
    if float(last["classified instances"]) != rows:
        sys.exit(f"MOA read {last['classified instances']} of {rows} rows")
    return round(rows * (1 - float(last["classifications correct (percent)"]) / 100))


def peers(jar: Path | None) -> dict[str, Peer]:
    def scaled(model: Callable[[], Any]) -> Peer:
        return partial(river, lambda: preprocessing.StandardScaler() | model())

    return {
        "VW plain": partial(vowpal_wabbit, []),
        "VW ftrl": partial(vowpal_wabbit, ["--ftrl"]),
        "VW coin": partial(vowpal_wabbit, ["--coin"]),
        "River FTRL": partial(river, lambda: linear_model.LogisticRegression(optim.FTRLProximal())),
        "River logistic": scaled(linear_model.LogisticRegression),
        "River ALMA": scaled(linear_model.ALMAClassifier),
        "MOA adaptive tree": partial(moa, jar, "trees.HoeffdingAdaptiveTree"),
        "MOA forest of 10": partial(moa, jar, "meta.AdaptiveRandomForest -s 10"),
        "MOA forest of 100": partial(moa, jar, "meta.AdaptiveRandomForest -s 100"),
    }


def record(path: Path, stream: str, peer: str, rows: int, errors: int) -> None:
    lines = path.read_text().splitlines()[1:] if path.exists() else []
    lines = [line for line in lines if not line.startswith(f"{stream},{peer},")]
    lines.append(f"{stream},{peer},{rows},{errors}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["stream,peer,rows,errors", *sorted(lines), ""]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--moa", type=Path, metavar="JAR")
    parser.add_argument("--peers", default="*", metavar="A,B", help="names, or such as 'VW*'")
    parser.add_argument("--out", type=Path, default=RECORDS, metavar="CSV")
    options = parser.parse_args()
    known, patterns = peers(options.moa), options.peers.split(",")
    chosen = {name: known[name] for pattern in patterns for name in fnmatch.filter(known, pattern)}
    if not chosen:
        parser.error(f"no such peer; the choices are {', '.join(known)}")
    for path in options.files:
        stream, name = load(path), NAMES.get(path.stem, path.stem.replace("_", "-"))
        with tempfile.TemporaryDirectory() as scratch:
            for peer, run in chosen.items():
                if (errors := run(stream, Path(scratch))) is not None:
                    record(options.out, name, peer, len(stream.rows), errors)
                    print(f"{name}: {peer} errs {100 * errors / len(stream.rows):.2f}%", flush=True)


if __name__ == "__main__":
    main()
