"""The peers that learn a row at a time: blind guesses, Vowpal Wabbit, River and MOA."""

import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import vowpalwabbit
from numpy.typing import NDArray
from river import naive_bayes
from table_replay import Replay
from table_trees import plain_columns


def last_label(table: Replay) -> NDArray:
    return table.labels[table.arrivals[(table.arrived - 1).clip(0)]]


def mean_label(table: Replay) -> NDArray:
    sums = np.concatenate([[0], table.labels[table.arrivals].cumsum()])
    return sums[table.arrived] / table.arrived.clip(1)


def words(text: object) -> list[str]:
    return re.findall(r"\w+", str(text).lower())


def vw_features(table: Replay) -> list[str]:
    """Words, categories and numbers. The weekday, the month and the whole hour are categories."""
    columns, categories = table.columns, table.categories
    if table.clock is not None:
        columns = columns.assign(whole_hour=table.clock.dt.hour)
        categories += ["weekday", "month", "whole_hour"]

    def cells(position: int, name: str) -> list[str]:
        if name in table.texts:
            return [" ".join(words(text)) for text in columns[name]]
        if name in categories:
            return [f"c{position}_{code}" for code in columns[name].factorize()[0]]
        return ["" if np.isnan(value) else f"n{position}:{value}" for value in columns[name]]

    by_column = [cells(position, name) for position, name in enumerate(columns)]
    return [" ".join(row) for row in zip(*by_column, strict=True)]


def vowpal_wabbit(table: Replay, flags: str) -> NDArray:
    # Vowpal Wabbit sees (label - shift) / unit.
    if table.task == "binary":
        task, shift, unit = "--loss_function logistic --link logistic", 0.5, 0.5
    elif table.task == "multiclass":
        task, shift, unit = f"--oaa {table.classes}", -1, 1
    else:
        first = table.labels[: table.unscored]
        task, shift, unit = "", first.mean(), first.std()
    features, labels = vw_features(table), (table.labels - shift) / unit
    model, answers = vowpalwabbit.Workspace(f"{task} {flags} -b 22 --quiet"), np.zeros(table.rows)
    for labelled, row in table.steps():
        for earlier in labelled:
            model.learn(f"{labels[earlier]:.9g} | {features[earlier]}")
        answers[row] = model.predict(f"| {features[row]}")
    return answers if table.task == "binary" else answers * unit + shift


def river_bayes(table: Replay) -> NDArray:
    counts = [Counter(words(text)) for text in table.columns[table.texts[0]]]
    model, answers = naive_bayes.MultinomialNB(), np.zeros(table.rows)
    for labelled, row in table.steps():
        for earlier in labelled:
            model.learn_one(counts[earlier], int(table.labels[earlier]))
        if table.task == "binary":
            answers[row] = model.predict_proba_one(counts[row]).get(1, 0.5)
        else:
            answers[row] = model.predict_one(counts[row]) or 0
    return answers


def write_arff(table: Replay, path: Path) -> None:
    """A missing number becomes its column's median, and a missing category one of its own."""
    columns = plain_columns(table).assign(label=table.labels)
    nominal = list(columns.select_dtypes("category"))
    columns[nominal] = columns[nominal].apply(lambda column: column.cat.codes + 1)
    nominal += [] if table.task == "regression" else ["label"]

    def kind(column: pd.Series) -> str:
        if column.name not in nominal:
            return "numeric"
        return "{" + ",".join(str(code) for code in range(column.max() + 1)) + "}"

    with path.open("w") as out:
        out.write(f"@relation {table.name}\n")
        out.writelines(f"@attribute {name} {kind(column)}\n" for name, column in columns.items())
        out.write("@data\n")
        columns.fillna(columns.median()).to_csv(out, header=False, index=False)


def moa(table: Replay, learner: str, jar: Path) -> NDArray:
    with tempfile.TemporaryDirectory() as scratch:
        arff = Path(scratch) / "rows.arff"
        write_arff(table, arff)
        java = ["java", "-XX:+UseSerialGC", "-cp", jar, Path(__file__).with_name("MoaReplay.java")]
        steps = "".join(
            " ".join(map(str, [*labelled, row])) + "\n" for labelled, row in table.steps()
        )
        done = subprocess.run(
            [*java, learner, arff], input=steps, stdout=subprocess.PIPE, text=True, check=True
        )
    return np.array(done.stdout.split(), float)
