"""The streams on which `auto` meets its peers, in the forms that each side reads.

    python xtask/peers/auto_streams.py FOLDER [--samples DIR]

Writes the small real data sets that River and scikit-learn ship into FOLDER, in their published
order, for `cargo xtask evaluate-auto --other FOLDER`. Nothing is downloaded.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from river import datasets
from sklearn import datasets as toys

Features = dict[str, float]


@dataclass(frozen=True)
class Stream:
    """Rows with each category as a feature of its own, and the table that they came from."""

    rows: list[tuple[Features, bool]]
    table: pd.DataFrame | None


def from_table(table: pd.DataFrame) -> Stream:
    """`table` has a column `label` of 0 and 1."""
    rows = []
    for record in table.to_dict("records"):
        label, features = bool(record.pop("label")), {}
        for column, value in enumerate(record.values()):
            if isinstance(value, str):
                features[f"c{column}={value.encode().hex()}"] = 1.0
            elif pd.notna(value):
                features[f"c{column}"] = float(value)
        rows.append((features, label))
    return Stream(rows, table)


def from_libsvm(path: Path) -> Stream:
    rows = []
    with path.open() as lines:
        for label, *cells in map(str.split, lines):
            pairs = (cell.split(":") for cell in cells)
            rows.append(({index: float(value) for index, value in pairs}, float(label) > 0))
    names = sorted({name for features, _ in rows for name in features}, key=int)
    if len(names) > 100:
        return Stream(rows, None)
    # River reads an absent feature as unknown, where LIBSVM means zero.
    table = pd.DataFrame([features for features, _ in rows], columns=names).fillna(0.0)
    return from_table(table.assign(label=[int(label) for _, label in rows]))


def labelled(table: pd.DataFrame, column: str, positive: Any) -> pd.DataFrame:
    return table.drop(columns=column).assign(label=(table[column] == positive).astype(int))


def load(path: Path) -> Stream:
    """Reads a published stream, or one that this script wrote."""
    if path.name == "bank-additional-full.csv":
        return from_table(labelled(pd.read_csv(path, sep=";").drop(columns="duration"), "y", "yes"))
    if path.name == "electricity-normalized.arff":
        rows = [line.split(",") for line in path.read_text().split("@data")[1].split()]
        table = pd.DataFrame(rows).astype(dict.fromkeys((0, 2, 3, 4, 5, 6, 7), float))
        return from_table(labelled(table.rename(columns=str), "8", "UP"))
    return from_table(pd.read_csv(path)) if path.suffix == ".csv" else from_libsvm(path)


def shipped() -> Iterator[tuple[str, pd.DataFrame, pd.Series]]:
    """Each data set's name, features and labels."""

    def river(dataset: Any) -> tuple[pd.DataFrame, pd.Series]:
        features, targets = zip(*dataset, strict=True)
        return pd.DataFrame(features), pd.Series(targets)

    yield "phishing", *river(datasets.Phishing())
    yield "bananas", *river(datasets.Bananas())
    yield "shuttle", *river(datasets.Shuttle())
    features, targets = river(datasets.ImageSegments())
    yield "segments-window", features, targets == "window"
    yield "segments-cement", features, targets == "cement"
    features, targets = river(datasets.Yeast())
    yield "yeast-class1", features, targets.map(lambda classes: classes["Class1"])
    features, targets = river(datasets.SolarFlare())
    yield "solar-flare", features, targets.map(lambda flares: flares["c-class-flares"] > 0)
    features, targets = river(datasets.ChickWeights())
    yield "chicks-heavy", features, targets > targets.median()
    yield "breast-cancer", *toys.load_breast_cancer(return_X_y=True, as_frame=True)
    features, targets = toys.load_digits(return_X_y=True, as_frame=True)
    yield "digits-odd", features, targets % 2 == 1
    yield "digits-eight", features, targets == 8
    features, targets = toys.load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    yield "diabetes-high", features, targets > targets.median()


def write_samples(samples: Path, folder: Path) -> None:
    airlines = pd.read_csv(samples / "airlines_first5999.csv").drop(columns="id")
    labelled(airlines, "Delay", 1).to_csv(folder / "airlines.csv", index=False)
    criteo = pd.read_csv(samples / "criteo_first1999.csv").drop(columns="Id")
    labelled(criteo, "Label", 1).to_csv(folder / "criteo.csv", index=False)
    (folder / "heart.svm").write_text((samples / "libsvm_heart_scale.svm").read_text())
    (folder / "rcv1.svm").write_text((samples / "rcv1_small.vw").read_text().replace(" |f", ""))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--samples", type=Path, metavar="DIR", help="add Airlines, Criteo, Heart and RCV1 from here"
    )
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name, features, labels in shipped():
        table = features.assign(label=labels.astype(int))
        table.to_csv(options.folder / f"{name}.csv", index=False)
    if options.samples:
        write_samples(options.samples, options.folder)


if __name__ == "__main__":
    main()
