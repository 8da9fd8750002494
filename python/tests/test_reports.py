"""What a report says is true of the input and of the predictions that were served."""

import gzip
import html
import json
import re
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import driftline

REAL = [
    "tables/binary/hotel",
    "tables/binary/rain",
    "tables/regression/demand",
    "tables/multiclass/outdoor",
    "exports/binary/installs",
    "exports/binary/noshows",
    "exports/regression/repairs",
    "exports/multiclass/routing",
]


def orders(rows=8000, seed=0):
    chance = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "amount": chance.normal(100, 20, rows).round(2),
            "age": chance.integers(18, 80, rows),
            "town": chance.choice([f"t{number}" for number in range(12)], rows),
        }
    )
    margin = (table.amount - 100) / 10 + (table.town == "t1") - 1
    return table.assign(label=(chance.random(rows) < 1 / (1 + np.exp(-margin))).astype(int))


def text_of(path):
    page = re.sub(r"<(style|svg).*?</\1>", "", Path(path).read_text(), flags=re.DOTALL)
    return html.unescape(re.sub("<[^>]+>", "", page))


def number(text):
    return float(text.replace(",", "").rstrip("%")) / (100 if text.endswith("%") else 1)


def log_loss(probabilities, labels):
    return -np.log(np.where(labels == 1, probabilities, 1 - probabilities).clip(1e-15))


def figure(change, values):
    if change["kind"] == "missing":
        return values.isna().mean()
    if change["kind"] == "share":
        return (values.astype(str).str.removesuffix(".0") == change["category"]).mean()
    return values.mean() if change["kind"] == "mean" else values.std(ddof=0)


@pytest.mark.parametrize("name", REAL)
def test_the_figures_of_the_verdict_the_changes_and_the_segments_are_the_datas(
    command, streams, name
):
    with gzip.open(streams.parent / f"{name}.csv.gz", "rt") as lines:
        Path("rows.csv").write_text("".join(islice(lines, 30_001)))
    table, task = pd.read_csv("rows.csv"), name.split("/")[1]
    flags = ["--label", "label", "--task", task, "--predictions", "served.csv"]
    flags += ["--time", "time", "--label-time", "known"] if "known" in table else []
    report = command.json("run", "rows.csv", *flags, "--report", "page.html")
    served, page = pd.read_csv("served.csv"), text_of("page.html")
    assert "`" not in page

    for change in report["changes"]:
        for own in filter(None, [*change["values"], change["label"]]):
            if own["rows"] and own["kind"] != "mix" and own["column"] in table:
                sides = [table[own["column"]][first - 1 : last] for first, last in own["rows"]]
                found = [figure(own, side) for side in sides]
                assert [own["before"], own["after"]] == pytest.approx(found, rel=1e-4, abs=1e-9)
                assert min(map(len, sides)) >= 128

    if task == "binary":
        table["label"] = table.label.astype(str).isin(["1", "Yes"]) * 1
        losses = pd.Series(log_loss(served.probability, table.label))
        rate = table.label.mean()
        assert report["constant_log_loss"] == pytest.approx(log_loss(rate, table.label).mean())
    elif task == "regression":
        losses = (served.prediction - table.label).abs()
        labels = table.label[losses.notna()]
        median_mae = (labels - labels.median()).abs().mean()
        assert report["median_mae"] == pytest.approx(median_mae, rel=0.01)
    else:
        losses = served.prediction.astype(str).str.removesuffix(".0") != table.label.astype(str)
    is_loss = r"its (?:log loss|error|mean absolute error) is ([\d.,%]+?),? against"
    whole = re.search(rf"Over ([\d,]+) labelled rows, {is_loss}", page)
    assert number(whole[1]) == table.label.count()
    assert number(whole[2]) == pytest.approx(losses.mean(), rel=0.02)
    latest = re.search(rf"On rows ([\d,]+) to ([\d,]+), the latest [^,]*, {is_loss}", page)
    first, last, loss = map(number, latest.groups())
    assert loss == pytest.approx(losses[int(first) - 1 : int(last)].mean(), rel=0.03)

    settled = losses.dropna().index[512:]
    for own in report["segments"]:
        values = table[own["column"]][settled]
        if own["category"] is not None:
            is_in = values.astype(str) == own["category"]
        elif own["from"] is None and own["below"] is None:
            is_in = values.isna()
        else:
            ends = [own[end] if own[end] is not None else np.nan for end in ("from", "below")]
            is_in = values.notna() & ~(values < ends[0]) & ~(values >= ends[1])
        assert is_in.sum() == own["rows"]
        assert losses[settled][is_in].mean() == pytest.approx(own["loss"])


@pytest.mark.parametrize(
    ("fault", "level", "words"),
    [
        ({"amount": None}, "bad", "the share missing in `amount` rose from"),
        ({"Amount": 1}, "bad", "the share missing in `amount` rose from"),
        ({"amount": 100}, "watch", "the mean of `amount` rose from"),
    ],
    ids=["emptied", "renamed", "rescaled"],
)
def test_a_column_that_breaks_halfway_is_named_first(command, fault, level, words):
    rows = orders().to_dict("records")
    ((name, factor),) = fault.items()
    for row in rows[4000:]:
        row[name] = factor and factor * row.pop("amount")
    Path("rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    verdict = command.json("run", "rows.jsonl", "--report", "page.html")["verdict"]
    assert verdict["level"] in (level, "bad")
    assert re.match(rf"Near row (3,9|4,0)\d\d, {words}", verdict["reason"]), verdict
    assert words.replace("`", "") in text_of("page.html").split("Summary")[2].split("What to do")[0]


def test_a_burst_is_no_lasting_change_and_a_long_outage_is_two(command):
    for length, changes in [(200, 0), (3000, 2)]:
        table = orders(12_000)
        table.loc[4000 : 4000 + length, "age"] = np.nan
        table.to_csv("rows.csv", index=False)
        report = command.json("run", "rows.csv", "--changes")
        assert (len(report["changes"]), report["verdict"]["level"]) == (changes, "good")


@pytest.mark.parametrize("task", ["binary", "regression", "multiclass"])
@pytest.mark.parametrize("way", ["slower positives", "a pause", "a long tail"])
def test_a_change_in_how_labels_come_is_no_change_in_the_data(server, task, way):
    table, chance = orders(16_000), np.random.default_rng(1)
    rows, is_positive = table.index.to_numpy(), table.pop("label").to_numpy()
    waits = {
        "slower positives": np.where((rows > 7000) & (is_positive == 1), 2500, 20),
        "a pause": np.where((rows > 6000) & (rows < 9000), 9000 - rows + 500 * is_positive, 20),
        "a long tail": chance.exponential(np.where(is_positive, 3000, 100)),
    }[way]
    labels = (
        100 * is_positive + chance.normal(0, 5, len(rows)) if task == "regression" else is_positive
    )
    events = [(at, {"id": at, "features": row}) for at, row in enumerate(table.to_dict("records"))]
    events += [(at + wait + 0.5, {"id": at, "label": labels[at]}) for at, wait in enumerate(waits)]
    events = [event for _, event in sorted(events, key=lambda pair: pair[0])]
    model = server.client("m")
    model.create(task=task, learner="auto-fast")
    for start in range(0, len(events), 4000):
        model.send(events[start : start + 4000])
        assert model.status()["changes"] == [], start


def test_a_real_change_in_late_labels_is_placed_at_its_rows(server):
    table, chance = orders(16_000), np.random.default_rng(1)
    labels = table.pop("label") * 10 + 50 * (table.index >= 8000)
    events = [(at, {"id": at, "features": row}) for at, row in enumerate(table.to_dict("records"))]
    waits = chance.exponential(300, len(table))
    events += [(at + wait + 0.5, {"id": at, "label": labels[at]}) for at, wait in enumerate(waits)]
    events = [event for _, event in sorted(events, key=lambda pair: pair[0])]
    model = server.client("m")
    model.create(task="regression", learner="auto-fast")
    for start in range(0, len(events), 8000):
        model.send(events[start : start + 8000])
    (own,) = [change["label"] for change in model.status()["changes"] if change["label"]]
    means = [labels[first - 1 : last].mean() for first, last in own["rows"]]
    assert [own["before"], own["after"]] == pytest.approx(means)
    assert own["after"] - own["before"] > 35


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_bad_segment_is_found_and_a_clean_table_has_none(command, seed):
    table, chance = orders(seed=seed), np.random.default_rng(seed + 10)
    numbers = table.assign(label=3 * table.amount + chance.normal(0, 9, 8000))
    classes = table.assign(label=pd.cut(numbers.label, [0, 270, 330, 999], labels=[*"abc"]))

    def segments(rows, *flags):
        rows.to_csv("rows.csv", index=False)
        return command.json("run", "rows.csv", "--changes", *flags)["segments"]

    for clean in (table, numbers, classes):
        assert segments(clean) == []
        shuffled = chance.permutation(clean.label)
        noisy = clean.assign(label=np.where(clean.town == "t7", shuffled, clean.label))
        assert [own["category"] for own in segments(noisy)] == ["t7"]
    bent = numbers.assign(label=numbers.label + 40 * (numbers.age // 12 == 4))
    worst = segments(bent, "--learner", "rls")[0]
    assert (worst["column"], worst["weakness"]) == ("age", "biased")


@pytest.mark.parametrize("stream", ["sea", "rbf", "hyperplane"])
def test_a_generated_stream_has_no_bad_segment(command, stream):
    command("generate", stream, "--rows", 20_000, "--output", "rows.csv")
    assert command.json("run", "rows.csv", "--changes")["segments"] == []


def test_batch_scoring_says_whether_its_rows_are_familiar(command):
    orders().to_csv("history.csv", index=False)
    command("run", "history.csv", "--save", "m.model")
    today = orders(2000, seed=1).drop(columns="label")
    for rows, level, columns in [
        (today, "unknown", []),
        (today.assign(amount=today.amount * 100), "watch", [("amount", "mean")]),
        (today.assign(town="elsewhere"), "watch", [("town", "mix")]),
        (today.assign(amount=np.nan), "bad", [("amount", "missing")]),
    ]:
        rows.to_csv("today.csv", index=False)
        report = command.json("predict", "m.model", "today.csv", "--predictions", "out.csv")
        found = [(own["column"], own["kind"]) for own in report["familiarity"]["columns"]]
        assert (report["verdict"]["level"], found) == (level, columns)


def test_python_warns_of_a_column_that_has_gone_empty(recwarn):
    history, today = orders(2000), orders(500, seed=1).drop(columns="label")
    model = driftline.Classifier()
    model.test_then_train(history.drop(columns="label"), history.label)
    model.probabilities(today)
    assert not recwarn
    with pytest.warns(UserWarning, match="missing in `amount` rose from 0% to 100%"):
        model.probabilities(today.assign(amount=np.nan))


def test_an_uploaded_model_says_so_before_any_label(server, command):
    orders().to_csv("history.csv", index=False)
    command("run", "history.csv", "--save", "m.model")
    model, today = server.client("m"), orders(300, seed=1).drop(columns="label")
    model.upload("m.model")
    rows = today.assign(amount=today.amount * 100).to_dict("records")
    model.send({"id": at, "features": row} for at, row in enumerate(rows))
    status = model.status()
    assert status["verdict"]["headline"] == "These rows are unfamiliar"
    assert status["familiarity"]["predictions"]["after"] > 0.9


def test_a_rare_flag_that_decides_the_label_matters_most(command):
    chance = np.random.default_rng(0)
    table = pd.DataFrame({"flag": (chance.random(10_000) < 0.005) * 1, "x": chance.random(10_000)})
    table.assign(label=5000 * table.flag + 10 * table.x).to_csv("rows.csv", index=False)
    first, second = command.json("run", "rows.csv", "--importance")["importance"]
    assert (first["column"], second["mean_effect"]) == ("flag", pytest.approx(2.5, rel=0.3))
    assert first["mean_effect"] < 60


def test_compare_writes_a_page(command):
    orders(1000).to_csv("rows.csv", index=False)
    command("compare", "rows.csv", "--learners", "auto,pa1", "--report", "page.html")
    assert re.search(r"1auto.*\n2", text_of("page.html"))


def test_the_report_of_a_million_rows_is_small(command):
    command("generate", "sea", "--rows", 1_000_000, "--output", "rows.csv")
    command("run", "rows.csv", "--learner", "ftrl-adp", "--report", "page.html")
    assert Path("page.html").stat().st_size < 500_000
