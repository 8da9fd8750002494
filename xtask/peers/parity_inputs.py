"""The streams and series that parity.py runs on, in a form that every tool reads."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

Row = tuple[dict[int, float], bool]

# A series repeats these error rates, each for as many rows.
RATES = (0.1, 0.3, 0.05, 0.2, 0.5)
STRETCH = 5000
SERIES = {"2 million losses": 2_000_000, "200,000 losses": 200_000, "10,000 losses": 10_000}


@dataclass(frozen=True)
class Input:
    """An ARFF file with the label last, or a file with a loss on each line."""

    path: Path
    rows: int

    def examples(self) -> list[Row]:
        """The rows of a stream of numbers. Zeros are kept: River reads an absent one as unknown."""
        lines = self.path.read_text().partition("@data\n")[2].split()
        cells = (line.split(",") for line in lines)
        return [(dict(enumerate(map(float, row[:-1]))), row[-1] == "1") for row in cells]


def prepare(name: str, data: Path, intrusion: Path | None, scratch: Path) -> Input:
    if name in SERIES:
        return write_series(SERIES[name], scratch / f"{SERIES[name]}.txt")
    if name == "Elec2":
        path = data / "electricity-normalized.arff"
        return Input(path, len(path.read_text().partition("@data")[2].split()))
    libsvm = intrusion if intrusion and name == "intrusion" else data / f"{name}.txt"
    return write_arff(libsvm, scratch / f"{name}.arff")


def write_series(rows: int, path: Path) -> Input:
    rng = random.Random(1)
    rates = (RATES[row // STRETCH % len(RATES)] for row in range(rows))
    path.write_text("".join("1\n" if rng.random() < rate else "0\n" for rate in rates))
    return Input(path, rows)


def write_arff(libsvm: Path, path: Path) -> Input:
    def sparse_rows() -> Iterator[tuple[str, list[list[str]]]]:
        with libsvm.open() as lines:
            for label, *cells in map(str.split, lines):
                yield label, [cell.split(":") for cell in cells]

    width = 1 + max(int(index) for _, cells in sparse_rows() for index, _ in cells[-1:])
    rows = 0
    with path.open("w") as out:
        out.write("@relation stream\n")
        out.writelines(f"@attribute x{index} numeric\n" for index in range(width))
        out.write("@attribute class {0,1}\n@data\n")
        for label, cells in sparse_rows():
            dense = ["0"] * width
            for index, value in cells:
                dense[int(index)] = value
            out.write(f"{','.join(dense)},{label}\n")
            rows += 1
    return Input(path, rows)
