"""Runs learners and detectors beside their namesakes in MOA and River, at equal parameters.

It needs a JDK and the `river` package. It prints a Markdown table of each side's test-then-train
error or drifts, and exits with 1 if there is no known reason for errors more than a point apart or
for drifts on other rows.

Times are CPU seconds, and favour the peers. Ours is the whole process. MOA's is one thread of a
running JVM, without its compiler and its collector. River's also leaves out reading.
"""

import argparse
import functools
import json
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from parity_inputs import prepare
from parity_pairs import DETECTORS, LEARNERS, Pair
from parity_tools import Driftline, Jvm, Result

TOLERATED_POINTS = 1.0


@dataclass(frozen=True)
class Comparison:
    pair: Pair
    input: str
    rows: int
    ours: Result
    theirs: Result

    def agrees(self) -> bool:
        if self.ours.errors is None or self.theirs.errors is None:
            return self.ours.drifts == self.theirs.drifts
        return 100 * abs(self.ours.errors - self.theirs.errors) <= TOLERATED_POINTS * self.rows

    def records(self) -> Iterator[str]:
        name = f"{self.pair.variant} {self.pair.name}".strip()
        for tool, result in [("driftline", self.ours), (self.pair.peer.tool, self.theirs)]:
            record = {"work": f"{name} on {self.input}", "tool": tool, "rows": self.rows}
            yield json.dumps(record | {"errors": result.errors, "seconds": result.seconds})

    def table_row(self) -> str:
        sides = (self.ours, self.theirs)
        scores = [
            f"{len(side.drifts)} drifts"
            if side.errors is None
            else f"{100 * side.errors / self.rows:.2f}%"
            for side in sides
        ]
        notes = [] if self.agrees() else [self.pair.reason or "DIFFERS"]
        if self.ours.errors is None:
            notes.insert(0, f"{len({*self.ours.drifts} & {*self.theirs.drifts})} on the same rows")
        cells = [f"`{self.pair.spec}`", self.pair.peer.tool, self.input, *scores]
        cells += [*(f"{side.seconds:.3f}" for side in sides), "; ".join(notes)]
        return f"| {' | '.join(cells)} |"


def compare(options: argparse.Namespace) -> Iterator[Comparison]:
    driftline = Driftline(options.driftline)
    # Two peers of one spec are set against the same run of ours.
    learn, detect = functools.cache(driftline.learn), functools.cache(driftline.detect)
    with tempfile.TemporaryDirectory() as scratch, Jvm(options.moa) as jvm:
        load = functools.cache(lambda n: prepare(n, options.data, options.intrusion, Path(scratch)))
        for pair in LEARNERS + DETECTORS:
            if options.names and pair.name not in options.names:
                continue
            ours, theirs = (
                (learn, pair.peer.learn) if pair in LEARNERS else (detect, pair.peer.detect)
            )
            for name in pair.inputs:
                if name != "intrusion" or options.intrusion:
                    given = load(name)
                    yield Comparison(
                        pair, name, given.rows, ours(pair.spec, given), theirs(given, jvm)
                    )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="what to run; default: all")
    parser.add_argument("--data", type=Path, required=True, metavar="DIR", help="published streams")
    parser.add_argument("--moa", type=Path, required=True, metavar="JAR")
    parser.add_argument("--driftline", default="driftline", metavar="BINARY")
    parser.add_argument("--intrusion", type=Path, metavar="FILE", help="also run this, unpacked")
    parser.add_argument("--json", action="store_true", help="print one raw result a line")
    options = parser.parse_args()
    known = {pair.name for pair in LEARNERS + DETECTORS}
    if unknown := set(options.names) - known:
        parser.error(f"no peer for {sorted(unknown)}; the choices are {sorted(known)}")
    for path in filter(None, [options.data / "weather.txt", options.moa, options.intrusion]):
        if not path.is_file():
            parser.error(f"there is no file {path}")
    return options


def main() -> int:
    options, printed, unexplained = parse_options(), set(), []
    if not options.json:
        print("| method | peer | input | ours | peer's | CPU s | peer's | |")
        print("|---|---|---|---:|---:|---:|---:|---|")
    for comparison in compare(options):
        for line in comparison.records() if options.json else [comparison.table_row()]:
            if line not in printed:
                printed.add(line)
                print(line, flush=True)
        if not (comparison.agrees() or comparison.pair.reason):
            unexplained.append(f"{comparison.pair.spec} on {comparison.input}")
    if unexplained:
        print(f"differs from its peer: {'; '.join(unexplained)}", file=sys.stderr)
    return int(bool(unexplained))


if __name__ == "__main__":
    sys.exit(main())
