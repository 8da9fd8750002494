"""Runs learners beside their namesakes in MOA and River, at equal parameters.

    python xtask/peers/parity.py --data DIR --moa moa.jar [--driftline BINARY] [NAME ...]

DIR holds the published LIBSVM streams. Prints a Markdown table of each side's test-then-train
error and CPU time, and exits with 1 if two errors differ by more than a point without a reason.
The times favour the peers: ours is the whole process, theirs leaves out starting up, and River's
also leaves out reading.
"""

import argparse
import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from river import neighbors

TOLERANCE = 1.0


@dataclass(frozen=True)
class Result:
    error_percent: float
    cpu_seconds: float


@dataclass(frozen=True)
class Stream:
    """One stream in the form that each side reads."""

    libsvm: Path
    arff: Path
    rows: list[tuple[dict[int, float], bool]]


@dataclass(frozen=True)
class Moa:
    options: str

    def run(self, stream: Stream, jar: Path) -> Result:
        task = (
            f"EvaluateInterleavedTestThenTrain -l ({self.options}) -f {len(stream.rows)} "
            f"-s (ArffFileStream -f {stream.arff.name})"
        )
        command = ["java", "-cp", str(jar.resolve()), "moa.DoTask", task]
        lines = [line for line in output_of(command, stream.arff.parent).splitlines() if line]
        last = list(csv.DictReader(lines))[-1]
        correct = float(last["classifications correct (percent)"])
        return Result(100 - correct, float(last["evaluation time (cpu seconds)"]))


@dataclass(frozen=True)
class River:
    build: Callable[[], Any]

    def run(self, stream: Stream, _jar: Path) -> Result:
        model, errors, start = self.build(), 0, time.process_time()
        for features, label in stream.rows:
            errors += bool(model.predict_one(features)) != label
            model.learn_one(features, label)
        return Result(100 * errors / len(stream.rows), time.process_time() - start)


@dataclass(frozen=True)
class Pair:
    """One of our learners and its peer. `reason` explains a gap that is known and understood."""

    spec: str
    peer: Moa | River
    streams: tuple[str, ...] = ("weather", "sea_noisy")
    reason: str = ""


PAIRS = [
    Pair("knn:k=11,size=1000", Moa("lazy.kNN -k 11 -w 1000")),
    Pair(
        "knn:k=11,size=200,scale=none",
        River(
            lambda: neighbors.KNNClassifier(
                n_neighbors=11, engine=neighbors.LazySearch(window_size=200), weighted=False
            )
        ),
    ),
    Pair("dwm:period=50,experts=1000,vote=label", Moa("meta.DynamicWeightedMajority -p 50")),
    Pair(
        "awe:batch=500,experts=15,folds=10",
        Moa("meta.AccuracyWeightedEnsemble -l bayes.NaiveBayes -c 500 -n 15 -r 15 -f 10"),
        streams=("weather", "sea_noisy", "hyperplane_noisy"),
        reason="MOA's answers stay close to those of its newest model alone",
    ),
]


def output_of(command: list[str], folder: Path | None = None) -> str:
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, check=False)
    if done.returncode != 0 or not done.stdout.strip():
        sys.exit(f"`{' '.join(command)}` failed:\n{done.stderr}")
    return done.stdout


def load(libsvm: Path, scratch: Path) -> Stream:
    rows = []
    for line in libsvm.read_text().splitlines():
        label, *cells = line.split()
        pairs = (cell.split(":") for cell in cells)
        rows.append(({int(index): float(value) for index, value in pairs}, label == "1"))
    columns = range(1 + max(index for features, _ in rows for index in features))
    # River reads an absent feature as unknown, where LIBSVM means zero.
    rows = [({i: features.get(i, 0.0) for i in columns}, label) for features, label in rows]
    lines = ["@relation stream", *(f"@attribute x{i} numeric" for i in columns)]
    lines += ["@attribute class {0,1}", "@data"]
    lines += [",".join(map(str, [*features.values(), int(label)])) for features, label in rows]
    arff = scratch / f"{libsvm.stem}.arff"
    arff.write_text("\n".join(lines) + "\n")
    return Stream(libsvm, arff, rows)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_ours(binary: str, spec: str, stream: Stream) -> Result:
    start = children_cpu_seconds()
    summary = json.loads(output_of([binary, "run", str(stream.libsvm), "--learner", spec, "--json"]))
    return Result(100 * summary["error_rate"], children_cpu_seconds() - start)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="learners to run; default: all")
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--moa", type=Path, required=True, metavar="JAR")
    parser.add_argument("--driftline", default="driftline", metavar="BINARY")
    options = parser.parse_args()
    known = {pair.spec.split(":")[0] for pair in PAIRS}
    if unknown := set(options.names) - known:
        parser.error(f"no peer for {sorted(unknown)}; the choices are {sorted(known)}")
    pairs = [pair for pair in PAIRS if pair.spec.split(":")[0] in (options.names or known)]

    print("| learner | peer | stream | error % | peer's | CPU s | peer's | |")
    print("|---|---|---|---:|---:|---:|---:|---|")
    unexplained = False
    with tempfile.TemporaryDirectory() as scratch:
        names = {name for pair in pairs for name in pair.streams}
        streams = {name: load(options.data / f"{name}.txt", Path(scratch)) for name in names}
        for pair in pairs:
            for name in pair.streams:
                ours = run_ours(options.driftline, pair.spec, streams[name])
                theirs = pair.peer.run(streams[name], options.moa)
                differs = abs(ours.error_percent - theirs.error_percent) > TOLERANCE
                unexplained |= differs and not pair.reason
                print(
                    f"| `{pair.spec}` | {type(pair.peer).__name__} | {name} "
                    f"| {ours.error_percent:.2f} | {theirs.error_percent:.2f} "
                    f"| {ours.cpu_seconds:.2f} | {theirs.cpu_seconds:.2f} "
                    f"| {(pair.reason or 'DIFFERS') if differs else ''} |",
                    flush=True,
                )
    return int(unexplained)


if __name__ == "__main__":
    sys.exit(main())
