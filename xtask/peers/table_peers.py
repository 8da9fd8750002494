"""Scores peers on real tables, with each label used only once it has arrived.

    python xtask/peers/table_peers.py TABLE.csv.gz ... [--peers A,B] [--moa moa.jar] [--record]

Without --peers, a table gets every peer that reports/tables/peers.csv has for it. A line of JSON
is printed for each, with its loss and its CPU seconds, which leave out reading the table. --record
puts the losses in that file, marked as rerun. `cargo xtask bench --install-only` installs all that
this needs. With --scheduled, LightGBM runs as the scheduled job of reports/ways.
"""

import argparse
import csv
import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from numpy.typing import NDArray
from table_online import last_label, mean_label, moa, river_bayes, vowpal_wabbit
from table_replay import Replay, load
from table_trees import refitted_trees

ROOT = Path(__file__).parents[2]
RECORDS = ROOT / "reports/tables/peers.csv"
SCHEDULED_RECORDS = ROOT / "reports/ways/peers.csv"
SCHEDULED_PEERS = ["LightGBM", "LightGBM with history"]
MOA_LEARNERS = {
    "MOA naive Bayes": "bayes.NaiveBayes",
    "MOA Hoeffding tree": "trees.HoeffdingTree",
    "MOA SAM-kNN": "lazy.SAMkNN",
    "MOA ARF 30": "meta.AdaptiveRandomForest -s 30",
    "MOA SRP 30": "meta.StreamingRandomPatches -s 30",
    "MOA SRP 100": "meta.StreamingRandomPatches -s 100",
    "MOA SGBR": "meta.StreamingGradientBoostedRegression",
}


def all_peers(jar: Path) -> dict[str, Callable[[Replay], NDArray]]:
    return {
        "last label": last_label,
        "mean label": mean_label,
        "LightGBM": partial(refitted_trees, with_history=False),
        "LightGBM with history": partial(refitted_trees, with_history=True),
        "VW": partial(vowpal_wabbit, flags=""),
        "VW coin": partial(vowpal_wabbit, flags="--coin"),
        "River naive Bayes": river_bayes,
        **{name: partial(moa, learner=learner, jar=jar) for name, learner in MOA_LEARNERS.items()},
    }


def records(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def record(path: Path, table: str, peer: str, loss: float) -> None:
    new = {"table": table, "peer": peer, "loss": f"{loss:.6g}", "source": "rerun"}
    by_key = {(row["table"], row["peer"]): row for row in [*records(path), new]}
    with path.open("w", newline="") as file:
        out = csv.DictWriter(file, list(new), lineterminator="\n")
        out.writeheader()
        out.writerows(by_key[key] for key in sorted(by_key))


def cpu_seconds() -> float:
    """Of this process and its finished children."""
    return sum(os.times()[:4])


def main() -> None:
    parser = argparse.ArgumentParser(description="Scores peers on real tables.")
    parser.add_argument("tables", nargs="+", type=Path, help="each <task>/<name>.csv.gz")
    parser.add_argument("--peers", help="names, separated by commas")
    parser.add_argument("--moa", type=Path, default=ROOT / ".cache/peers/moa.jar", help="its jar")
    parser.add_argument(
        "--record", action="store_true", help="write the losses to the report's folder"
    )
    parser.add_argument("--scheduled", action="store_true", help="run as a scheduled job")
    arguments = parser.parse_args()
    file = SCHEDULED_RECORDS if arguments.scheduled else RECORDS

    peers, named = all_peers(arguments.moa), arguments.peers and arguments.peers.split(",")
    if unknown := [name for name in named or [] if name not in peers]:
        parser.error(f"unknown peer `{unknown[0]}`; the peers are {', '.join(peers)}")
    for path in arguments.tables:
        try:
            table = load(path).scheduled() if arguments.scheduled else load(path)
        except (OSError, ValueError) as error:
            parser.error(str(error))
        recorded = [row["peer"] for row in records(file) if row["table"] == table.name]
        for name in named or (SCHEDULED_PEERS if arguments.scheduled else recorded):
            start = cpu_seconds()
            loss = table.loss(peers[name](table))
            result = {"table": table.name, "tool": name, "rows": table.rows, "loss": loss}
            print(json.dumps({**result, "seconds": round(cpu_seconds() - start, 2)}), flush=True)
            if arguments.record:
                record(file, table.name, name, loss)


if __name__ == "__main__":
    main()
