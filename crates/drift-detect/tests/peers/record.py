"""Records where MOA's and River's detectors signal on fixed series.

    python record.py path/to/moa.jar

It needs a JDK and the `river` package, and rewrites series.txt and alarms.txt beside itself.
The time that each peer takes for a row goes to standard error.
"""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from river.drift.binary import FHDDM

HERE = Path(__file__).parent

MOA = {
    "ddm": "DDM",
    "eddm": "EDDM",
    "rddm": "RDDM",
    "hddm-a": "HDDM_A_Test",
    "hddm-w": "HDDM_W_Test",
    "stepd": "STEPD",
    "page-hinkley": "PageHinkleyDM",
    "seqdrift2": "SeqDrift2ChangeDetector",
    "adwin": "ADWINChangeDetector",
}

# Each stretch has its rows, and the error rates at its start and its end.
SERIES = {
    "abrupt": [(2000, 0.1, 0.1), (2000, 0.5, 0.5)],
    "gradual": [(2000, 0.1, 0.1), (3000, 0.1, 0.6), (1000, 0.6, 0.6)],
    "stairs": [(1500, rate, rate) for rate in (0.05, 0.25, 0.5, 0.8)],
    "steady-low": [(6000, 0.02, 0.02)],
    "steady-long": [(48000, 0.2, 0.2), (2000, 0.4, 0.4)],
    "up-and-down": [(1500, rate, rate) for rate in (0.1, 0.6, 0.1, 0.6)],
    "falling": [(2000, 0.5, 0.5), (2000, 0.1, 0.1)],
}


def draw(name: str) -> str:
    """The losses of a series, as a digit for each row."""
    rng = random.Random(name)
    return "".join(
        str(int(rng.random() < first + (last - first) * row / rows))
        for rows, first, last in SERIES[name]
        for row in range(rows)
    )


def moa_signals(jar: str, series: list[str]) -> list[str]:
    """A letter for each row, for each of MOA's detectors and each series."""
    with tempfile.TemporaryDirectory() as folder:
        losses = Path(folder, "losses.txt")
        losses.write_text("\n".join(series))
        command = ["java", "-cp", jar, str(HERE / "Alarms.java"), str(losses), *MOA.values()]
        return subprocess.check_output(command, text=True).split()


def fhddm_signals(losses: str) -> str:
    """A letter for each row, from River's FHDDM."""
    detector, signals = FHDDM(), []
    for loss in losses:
        # River's FHDDM signals a fall in its input, so it has to be given the hits.
        detector.update(loss == "0")
        signals.append("d" if detector.drift_detected else "s")
    return "".join(signals)


def main() -> None:
    series = [draw(name) for name in SERIES]
    signals = moa_signals(sys.argv[1], series)
    start = time.process_time_ns()
    signals += map(fhddm_signals, series)
    spent = (time.process_time_ns() - start) / sum(map(len, series))
    print(f"FHDDM: {spent:.1f} ns a row", file=sys.stderr)

    with (HERE / "series.txt").open("w") as out:
        print("# name, then its losses, four to a hexadecimal digit", file=out)
        for name, losses in zip(SERIES, series, strict=True):
            print(f"{name} {int(losses, 2):0{len(losses) // 4}x}", file=out)
    with (HERE / "alarms.txt").open("w") as out:
        print("# detector, series, number of warning rows, then each drift row (from 1)", file=out)
        runs = [(detector, name) for detector in [*MOA, "fhddm"] for name in SERIES]
        for run, letters in zip(runs, signals, strict=True):
            drifts = [row for row, letter in enumerate(letters, 1) if letter == "d"]
            print(*run, letters.count("w"), *drifts, file=out)


if __name__ == "__main__":
    main()
