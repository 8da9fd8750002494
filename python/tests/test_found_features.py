"""What `auto` finds in a raw export: codes, activity, keys, columns and leaks."""

import io

import numpy as np
import pandas as pd
import pytest

import driftline


def log_loss(labels, said):
    return -np.mean(np.log(np.where(labels, said, 1 - np.asarray(said))))


def error(labels, said):
    half = len(labels) // 2
    return np.sqrt(np.mean((np.asarray(labels) - np.asarray(said))[half:] ** 2))


def payments(count, text=False):
    """A stolen card is used again at once, or for far more than its owner spends."""
    random = np.random.default_rng(1)
    card, usual = random.integers(1, 400, count), np.exp(random.normal(3, 1.5, 400))
    is_repeat, is_large = random.random(count) < 0.05, random.random(count) < 0.05
    for row in np.flatnonzero(is_repeat):
        card[row] = card[row - 1]
    amount = usual[card] * np.exp(random.normal(0, 0.2, count)) * np.where(is_large, 4, 1)
    return pd.DataFrame(
        {
            "time": pd.date_range("2025-01-01 00:00:30", periods=count, freq="min"),
            "card": [f"c{number}" for number in card] if text else card + 70_000,
            "amount": amount.round(2),
            "label": (random.random(count) < np.where(is_repeat | is_large, 0.8, 0.01)).astype(int),
        }
    )


def treatments(summary):
    return {own["column"]: own for own in summary["treatments"]}


def test_whole_numbers_are_taken_for_what_the_labels_show(command):
    random, count = np.random.default_rng(2), 6000
    table = pd.DataFrame(
        random.integers(0, 200, (count, 4)), columns=["shop", "age", "floor", "pin"]
    )
    effects = random.normal(size=(2, 200))
    table["label"] = (
        effects[0][table.shop]
        + np.sin(table.age / 20)
        + effects[1][table.floor]
        + table.floor / 80
        + random.normal(0, 0.3, count)
    )
    table.to_csv("bare.csv", index=False)
    bare = command.json("run", "bare.csv")
    found = {name: own["taken_for"] for name, own in treatments(bare).items()}
    assert found == {"shop": "code", "floor": "code and quantity"}
    told = command.json("run", "bare.csv", "--categorical", "shop,floor")
    assert bare["recent_mae"] < 1.05 * told["recent_mae"]
    assert "whole numbers taken for codes: `shop`" in command("run", "bare.csv", "--save", "m")
    assert "shop=" in command("inspect", "m")


@pytest.mark.parametrize("text", [False, True])
def test_activity_is_learned_under_late_labels_and_serves_a_batch_that_follows(command, text):
    table = payments(16_000, text)
    past, next_ = table[:12_000], table[12_000:]
    past.to_csv("past.csv", index=False)
    found = treatments(command.json("run", "past.csv", "--delay", "3000", "--save", "m"))
    assert "amount against its usual" in found["card"]["activity"]

    constant = log_loss(next_.label, past.label.mean())
    next_.to_csv("next.csv", index=False)
    said = command.probabilities("predict", "m", "next.csv")
    assert log_loss(next_.label, said) < 0.55 * constant
    assert (
        driftline.Classifier.load("m").probabilities(next_.drop(columns="label")).tolist() == said
    )

    # After a gap every card would look idle, and so innocent.
    next_[2000:].to_csv("later.csv", index=False)
    said = command.probabilities("predict", "m", "later.csv")
    assert log_loss(next_.label[2000:], said) < 1.02 * log_loss(
        next_.label[2000:], past.label.mean()
    )


def test_a_file_python_and_the_server_derive_the_same_values(command, server):
    table = payments(3000, text=True)
    table.to_csv("all.csv", index=False)
    X, y = table.drop(columns="label"), table.label
    expected = command.probabilities("run", "all.csv", "--time", "time", "--save", "m")
    assert treatments(command.json("inspect", "m"))["card"]["activity"]
    assert (
        driftline.Classifier(time="time").test_then_train(X, y).probabilities.tolist() == expected
    )

    model, said = driftline.Classifier(time="time"), []
    for row, label in zip(X.to_dict("records"), y, strict=True):
        said.append(model.predict_proba_one(row)[1] if said else 0.5)
        model.learn_one(row, label)
    assert said[1:] == expected[1:]

    # A server expects late labels, and so leaves out the month, as a run with label times does.
    table.assign(known=table.time + pd.Timedelta(seconds=1)).to_csv("late.csv", index=False)
    expected = command.probabilities("run", "late.csv", "--time", "time", "--label-time", "known")
    client, events = server.client("m"), []
    for id_, (time, card, amount, label) in enumerate(table.itertuples(index=False)):
        features = {"card": card, "amount": amount}
        events.append({"id": str(id_), "time": str(time), "features": features})
        events.append({"id": str(id_), "label": label})
    client.create()
    assert [own["probability"] for own in client.send(events)[::2]] == expected
    assert treatments(client.status())["card"]["activity"]


def test_an_explanation_credits_activity_to_its_columns_in_words(command):
    table = payments(8001)
    table[:8000].to_csv("past.csv", index=False)
    command("run", "past.csv", "--save", "m")
    last = table.iloc[7999]
    row = {"time": table.time[8000], "card": last.card, "amount": last.amount}
    model = driftline.Classifier.load("m")
    why = model.explain(row)
    assert set(why.effects) == {"time", "card", "amount"}
    assert next(iter(why.effects)) == "card"
    assert why.values["card"].startswith(f"{last.card}; ")
    assert "deviations" in why.values["card"]
    assert why.base + sum(why.effects.values()) == pytest.approx(why.total)
    assert 1 / (1 + np.exp(-why.total)) == pytest.approx(model.predict(row, "next"))

    pd.DataFrame([row]).to_csv("next.csv", index=False)
    total = pd.read_csv(io.StringIO(command("explain", "m", "next.csv"))).effect.sum()
    assert [1 / (1 + np.exp(-total))] == pytest.approx(
        command.probabilities("predict", "m", "next.csv"), abs=1e-4
    )


def test_a_series_is_found_wherever_its_columns_stand():
    random, weeks = np.random.default_rng(3), 150
    shop, item = np.tile(np.mgrid[:12, :12].reshape(2, -1), weeks)
    y = random.normal(size=(weeks, 144)).cumsum(axis=0).ravel()
    series = {"shop": shop, "item": item}
    noise = {f"n{number}": random.integers(0, 9, len(y)) for number in range(12)}

    def loss(columns):
        X = "v" + pd.DataFrame(columns).astype(str)
        return error(y, driftline.Regressor().test_then_train(X, y).predictions)

    assert loss(noise | series) < 1.02 * loss(series | noise) < 1.3


def test_the_trees_see_the_column_that_matters_among_hundreds():
    X = np.random.default_rng(4).random((6000, 300))
    y = (np.abs(X[:, 290] - 0.5) < 0.2) + 0.2 * X[:, 0]
    assert error(y, driftline.Regressor().test_then_train(X, y).predictions) < 0.2


def orders(count=3000, rate=0.1):
    random = np.random.default_rng(5)
    price = random.random(count)
    label = random.random(count) < 2 * rate * price
    return random, pd.DataFrame({"price": price, "label": label.astype(int)})


@pytest.mark.parametrize("learner", ["auto", "ftrl-adp"])
@pytest.mark.parametrize(("count", "rate"), [(200, 0.3), (3000, 0.1), (30_000, 0.002)])
def test_a_column_that_decides_the_label_is_named_before_the_scores(command, learner, count, rate):
    random, table = orders(count, rate)
    assert command.json("run", write(table), "--learner", learner)["leaks"] == []
    table["score"] = table.label + random.normal(0, 0.1, count)
    summary = command.json("run", write(table), "--learner", learner)
    assert [own["column"] for own in summary["leaks"]] == ["score"]
    assert "`score` alone explains" in summary["warnings"][0]
    text = command("run", write(table), "--learner", learner, "--report", "page.html")
    assert text.index("possible leak: `score`") < text.index("AUC")


def test_python_warns_of_a_leak():
    _, table = orders()
    with pytest.warns(UserWarning, match="`copy` .*drop"):
        driftline.Classifier().test_then_train(table.rename(columns={"label": "copy"}), table.label)


def write(table):
    table.to_csv("table.csv", index=False)
    return "table.csv"


@pytest.mark.parametrize("kind", ["number", "case"])
def test_a_column_that_is_filled_for_one_class_is_named_unless_others_have_it_too(command, kind):
    random, table = orders(20_000, 0.02)
    values = pd.Series(random.random(len(table)))
    values = values if kind == "number" else "case " + values.astype(str)
    is_filled = (table.label == 1) & (random.random(len(table)) < 0.4)
    leaks = command.json("run", write(table.assign(refund=values.where(is_filled))))["leaks"]
    assert leaks == [{"column": "refund", "share_explained": None, "only_class": "1"}]
    is_filled |= random.random(len(table)) < 0.002
    assert command.json("run", write(table.assign(refund=values.where(is_filled))))["leaks"] == []


def test_leaks_are_named_in_the_other_tasks(command):
    random, table = orders()
    hours = np.exp(random.normal(size=len(table)))
    summary = command.json("run", write(table.assign(label=hours, minutes=(60 * hours).round())))
    assert [own["column"] for own in summary["leaks"]] == ["minutes"]
    team = pd.Series(random.choice(list("abcde"), len(table)))
    summary = command.json("run", write(table.assign(label=team, closed_by=team.str.upper() + "1")))
    assert [own["column"] for own in summary["leaks"]] == ["closed_by"]


def test_no_leak_is_named_in_the_real_tables(command, streams):
    for table in streams.parent.glob("*/*/*.csv.gz"):
        is_timed = "known" in pd.read_csv(table, nrows=0)
        clock = ["--time", "time", "--label-time", "known"] if is_timed else []
        flags = ["--task", table.parent.name, "--learner", "no-change", *clock]
        assert command.json("run", table, *flags)["leaks"] == [], table
