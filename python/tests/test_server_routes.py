"""What each route does for a client that means well."""

import csv
import datetime
import gzip
import json
import math
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families
from servers import LABELS, made_up_events

import driftline

OWN_KEYS = {
    "name",
    "settings",
    "events",
    "label_delays",
    "warnings",
    "verdict",
    "feed",
    "waiting_bytes",
}


def metrics(status, without=frozenset()):
    return {key: value for key, value in status.items() if key not in OWN_KEYS | without}


def write_as_lines(events, path):
    lines = [{**event, **event.get("features", {})} for event in events]
    lines = [{key: value for key, value in line.items() if key != "features"} for line in lines]
    Path(path).write_text("".join(json.dumps(line) + "\n" for line in lines))


def run_join(command, path, *flags):
    flags = [path, "--join", "--id", "id", "--label", "label", "--changes", *flags]
    summary = command.json("run", *flags, "--predictions", "served.csv")
    return summary, list(csv.DictReader(Path("served.csv").read_text().splitlines()))


@pytest.mark.parametrize("task", LABELS)
def test_events_get_the_answers_and_the_metrics_of_run_join(server, command, task):
    events = made_up_events(task, 1500)
    for position, event in enumerate(events):
        event["time"] = 1_700_000_000 + 600 * position
    events += [
        events[-2] | {"time": events[-1]["time"]},
        events[-1],
        {"id": "stray", "label": events[-1]["label"]},
    ]
    write_as_lines(events, "events.jsonl")
    summary, served = run_join(command, "events.jsonl", "--time", "time", "--task", task)

    model = server.client("m")
    model.create(task=task)
    answers = model.send(events[:100]) + [model.send([event])[0] for event in events[100:300]]
    answers += model.send(events[300:])
    assert [answer["outcome"] for answer in answers[-2:]] == ["duplicate", "waiting"]
    answers = [answer for answer in answers if "prediction" in answer]
    for answer, line in zip(answers, served, strict=True):
        if line.get("lower") == "":
            assert [answer[field] for field in ("prediction", "lower", "upper")] == [None] * 3
            continue
        for field in {"probability", "lower", "upper"} & set(line):
            # A class's probability is written to single precision.
            assert answer[field] == float(
                np.float32(line[field]) if task == "multiclass" else line[field]
            )
        said = {"binary": "1".__eq__, "multiclass": lambda name: name or None, "regression": float}
        assert answer["prediction"] == said[task](line["prediction"])
    assert metrics(model.status()) == metrics(summary)


def test_flights_replayed_with_its_label_times_is_run_join(server, command, streams):
    with gzip.open(streams.parent / "tables/binary/flights.csv.gz", "rt") as file:
        header, *rows = islice(csv.reader(file), 30_001)
    with open("flights.csv", "w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    events = [(row[0], 1, n, [n, *row[:-2], ""]) for n, row in enumerate(rows, 1)]
    for n, row in enumerate(rows, 1):
        events.append((row[-1], 2 * (row[-1] == row[0]), n, [n, row[-1], *[""] * 6, row[-2]]))
    with open("events.csv", "w", newline="") as file:
        csv.writer(file).writerows([["id", *header[:-1]], *(event[-1] for event in sorted(events))])
    summary, served = run_join(command, "events.csv", "--time", "time")

    flags = ["--time", "time", "--label-time", "known", "--batch", 200, "--url", server.url]
    assert command.json("replay", "flights.csv", "--model", "flights", *flags)["events"] == 60_000
    logged = server.query("SELECT id, answer FROM events WHERE kind = 'predict' ORDER BY number")
    answers = [(id, json.loads(answer)["probability"]) for id, answer in logged]
    assert answers == [(line["id"], float(line["probability"])) for line in served]
    assert metrics(server.client("flights").status()) == metrics(summary)


def test_replay_sends_text_holes_and_zeros_as_run_reads_them(server, command, shop):
    frame, labels = shop
    notes = [f"order {n} was {'late' if n % 3 else 'on time'} again today" for n in frame.index]
    frame.assign(note=notes, label=labels).to_csv("shop.csv", index=False)
    flags = [
        "shop.csv",
        "--learner",
        "ftrl-adp",
        "--delay",
        5,
        "--calendar",
        "day",
        "--time",
        "day",
    ]
    command("replay", *flags, "--model", "m", "--url", server.url, "--clients", 1, "--batch", 50)
    status = server.client("m").status()
    assert (status["settings"]["text"], status["rows"]) == (["note"], 600)
    first = json.loads(server.query("SELECT event FROM events WHERE number = 1")[0][0])
    assert first["features"]["note"] == notes[0]
    sent = server.query("SELECT event ->> '$.features.visits' FROM events WHERE kind = 'predict'")
    assert [visits for (visits,) in sent] == list(frame.visits)
    assert status["log_loss"] == pytest.approx(command.json("run", *flags)["log_loss"], rel=0.03)


def test_the_same_settings_are_fine_and_others_are_a_conflict(server):
    def put(settings):
        return server.request("PUT", "/v1/models/m", settings)

    assert put({"wait": "2d"})[0] == 201
    assert put({"wait": "48h", "learner": "auto", "task": "binary"})[0] == 200
    assert put(server.client("m").status()["settings"])[0] == 200
    status, refusal = put({"wait": "1d"})
    assert (status, "`wait`" in refusal["error"]) == (409, True)
    assert [model["name"] for model in server.request("GET", "/v1/models")[1]] == ["m"]
    server.client("m").update(wait="3d")
    assert [put({"wait": wait})[0] for wait in ("1d", "2d", "3d")] == [409, 200, 200]
    assert server.client("m").status()["settings"]["wait"] == "3d"
    server.client("m").send(made_up_events("binary", 50))
    assert server.request("DELETE", "/v1/models/m")[0] == 204
    assert server.request("GET", "/v1/models/m")[0] == 404
    assert put({"learner": "rls"})[1]["task"] == "regression"
    server.stop()
    assert server.query("SELECT (SELECT count(*) FROM models), count(*) FROM log") == [(1, 0)]


def test_a_row_without_an_id_leaves_nothing_and_a_backfill_is_learned_once(server):
    model = server.client("m")
    model.create()
    row = {"x": 1, "town": "Ayr"}
    first = model.learn(row, "yes", id=7)
    assert model.learn(row, "yes", id="7") == {**first, "id": "7", "outcome": "duplicate"}
    before = server.file("m")
    assert set(model.predict({"x": 2, "new": "name"})) == {"id", "prediction", "probability"}
    assert server.file("m") == before
    for label in [1, True, "true", 0, "no", False]:
        assert (
            server.request("POST", "/v1/models/m/learn", {"features": row, "label": label})[0]
            == 200
        )
    assert [model.status()[key] for key in ("rows", "positives", "pending_rows")] == [7, 4, 0]


def test_the_servers_clock_ends_waits_unless_the_rows_have_their_own(server):
    live, history = server.client("live"), server.client("history")
    for model, when in [(history, "2013-01-01"), (live, None)]:
        model.create(wait="200ms", default_label=0)
        model.predict({"x": 1}, id="a", time=when)
    while live.status()["pending_rows"]:
        time.sleep(0.05)
    assert (live.label("a", 1), history.label("a", 1)) == ("expired", "learned")
    kinds = server.query("SELECT kind FROM events WHERE model = 'live' ORDER BY number")
    assert kinds == [("predict",), ("expiry",), ("label",)]
    before = live.status()
    server.kill()
    server.start()
    assert live.status() == before


def test_a_model_goes_to_the_command_line_and_back(server, command):
    model = server.client("m")
    model.create(task="regression")
    model.send(made_up_events("regression", 300))
    model.download("m.model")
    Path("rows.csv").write_text("x,town\n0.5,Ayr\n")
    (line,) = csv.DictReader(command("predict", "m.model", "rows.csv").splitlines())
    copy = server.client("copy")
    assert copy.upload("m.model")["pending_rows"] == 20
    for own in (model, copy):
        assert own.predict({"x": 0.5, "town": "Ayr"})["prediction"] == float(line["prediction"])
    assert copy.label("299", 3.5) == "learned"
    server.client("yes-or-no").create()
    with pytest.raises(driftline.ServerError, match="409: this model's task is binary"):
        server.client("yes-or-no").upload("m.model")


def test_a_file_whose_positive_class_is_the_other_is_refused(server):
    for name, positive in [("live", "fraud"), ("same", "fraud"), ("other", "ok")]:
        server.client(name).create(positive=positive)
        server.client(name).send({"features": {"x": 1}, "label": y} for y in ("ok", "fraud"))
        server.client(name).download(name)
    before = server.file("live")
    with pytest.raises(driftline.ServerError, match="409: `fraud` is positive in this model"):
        server.client("live").upload("other")
    assert server.file("live") == before
    assert server.client("live").upload("same")["settings"]["positive"] == "fraud"


def test_a_deleted_model_leaves_nothing_legible_and_gives_its_room_back(server):
    def size():
        return sum(file.stat().st_size for file in server.folder.glob("driftline.db*"))

    for name in ("private", "kept"):
        server.client(name).create(learner="sgd")
    for turn in range(20):
        server.client("private").send(made_up_events("binary", 400, prefix=f"secret{turn}-"))
        server.client("kept").send(made_up_events("binary", 21, prefix=f"{turn}-"))
    server.client("private").snapshot()
    full, kept = size(), server.file("kept")
    server.client("private").delete()
    deadline = time.monotonic() + 30
    while size() > full / 5 and time.monotonic() < deadline:
        time.sleep(0.05)
    server.kill()
    assert size() <= full / 5
    assert [name for name, data in server.contents().items() if b"secret" in data] == []
    server.start()
    assert server.file("kept") == kept


def test_a_model_of_the_first_release_is_served(server, root):
    file = next((root / "crates/driftline/tests/models").glob("format-1/**/auto.model"))
    model = server.client("old")
    model.create(wait="1h")
    assert model.upload(file)["settings"]["wait"] == "1h"
    assert model.learn({"0": 1.5}, True)["outcome"] == "learned"


def test_a_model_goes_back_to_a_snapshot_and_forward_again(server):
    model, events = server.client("m"), made_up_events("binary", 400)
    model.create()
    model.send(events[:300])
    event, good = model.snapshot(), (server.file("m"), metrics(model.status()))
    model.send(events[300:])
    later = server.file("m")
    assert metrics(model.restore(event)) == good[1]
    server.kill()
    server.start()
    assert server.file("m") == good[0]
    reasons = {snapshot["reason"]: snapshot["event"] for snapshot in model.snapshots()}
    model.restore(reasons["before_replacement"])
    assert server.file("m") == later


def test_settings_change_and_the_model_keeps_what_it_has_learned(server):
    model = server.client("m")
    model.create(threshold=1)
    model.send(made_up_events("binary", 300))
    row = {"x": 2, "town": "Ayr"}
    before = model.predict(row)
    assert model.update(cost_fp=1, cost_fn=9, wait="1d")["threshold"] == 0.1
    assert (before["prediction"], model.predict(row)) == (False, {**before, "prediction": True})
    with pytest.raises(driftline.ServerError, match="`categorical`"):
        model.predict({"x": "tall"})
    model.update(drop=["x"])
    server.kill()
    server.start()
    assert model.predict({"x": "tall"})["id"] is None
    assert [model.status()[key] for key in ("rows", "pending_rows", "threshold")] == [280, 20, 0.1]
    for change in [{"learner": "sgd"}, {"wait": None}, {"alert_rate": "200%"}]:
        with pytest.raises(driftline.ServerError, match="400"):
            model.update(**change)


def test_an_answer_is_explained_and_nothing_is_kept(server):
    model = server.client("m")
    model.create()
    model.send(made_up_events("binary", 1000))
    row, before = {"x": -2, "town": "Oslo"}, server.file("m")
    why = model.explain(row)
    assert server.file("m") == before
    served = model.predict(row, id="next")["probability"]
    total = why["base"] + sum(effect["effect"] for effect in why["effects"])
    assert (why["probability"], total) == (served, pytest.approx(math.log(served / (1 - served))))
    assert why["effects"][0]["column"] == model.importance()[0]["column"] == "x"


def test_a_wide_row_is_explained_on_a_copy_while_other_answers_go_on(server):
    model, rng = server.client("m"), np.random.default_rng(0)
    model.create()
    rows = [
        {f"x{at}": x for at, x in enumerate(row)} for row in rng.normal(size=(300, 2000)).round(2)
    ]
    for row in rows:
        model.send([{"features": row, "label": row["x7"] > 0}])
    why = model.explain(rows[0])
    total = why["base"] + sum(effect["effect"] for effect in why["effects"])
    served = model.predict(rows[0], id="next")["probability"]
    assert (why["probability"], total) == (served, pytest.approx(math.log(served / (1 - served))))
    with ThreadPoolExecutor(1) as beside:
        body = [{"features": row} for row in rows[:20]]
        explaining, answers = beside.submit(server.request, "POST", "/v1/models/m/explain", body), 0
        while not explaining.done():
            answers += bool(model.predict({"x7": 1}, id=f"during {answers}"))
    assert len(explaining.result()[1]) == 20
    assert answers > 20


def test_the_client_takes_the_values_of_numpy_and_pandas(server, shop):
    frame, labels = shop
    model = server.client("m")
    model.create(categorical=["till"], wait=datetime.timedelta(days=2))
    rows = frame.head(40).iterrows()
    model.send({"features": row, "label": labels[n], "id": np.int64(n)} for n, row in rows)
    assert (model.status()["rows"], model.status()["settings"]["wait"]) == (40, "2d")
    with pytest.raises(driftline.ServerError, match="`price`") as refused:
        model.send([{"features": {}}, {"features": {"price": math.inf}}])
    assert (refused.value.status, refused.value.field, refused.value.item) == (400, "features", 1)
    server.stop()
    with pytest.raises(ConnectionError, match="no server answers"):
        server.client("m", patience=0).status()


def test_prometheus_reads_the_metrics(server):
    for task in LABELS:
        server.client(task).create(task=task)
        server.client(task).send(made_up_events(task, 100))
    families = text_string_to_metric_families(server.request("GET", "/metrics")[1].decode())
    samples = {(s.name, *s.labels.values()): s.value for own in families for s in own.samples}
    assert samples["driftline_model_scored_rows_total", "binary"] == 80
    assert (
        samples["driftline_model_mae", "regression"] == server.client("regression").status()["mae"]
    )
    assert samples["driftline_requests_total", "/v1/models/{name}/events", "200"] == 3


def test_counters_do_not_fall_when_a_model_goes_back(server):
    def scored():
        text = server.request("GET", "/metrics")[1].decode()
        return int(text.split('scored_rows_total{model="m"} ')[1].split()[0])

    model = server.client("m")
    model.create(learner="sgd")
    start = model.snapshot()
    model.send(made_up_events("binary", 100))
    assert scored() == 80
    assert (model.restore(start)["rows"], scored()) == (0, 80)
    model.send(made_up_events("binary", 30))
    assert scored() == 90


def test_replay_says_what_is_wrong(server, command):
    Path("rows.csv").write_text("x,label\n1,0\n2,1\n")
    server.client("numbers").create(task="regression")

    def refusal(*flags):
        replay = [command.path, "replay", "rows.csv", "--url", server.url, *flags]
        done = subprocess.run(replay, capture_output=True, text=True)
        assert done.returncode == 2
        return done.stderr

    assert "`task`" in refusal("--model", "numbers")
    assert "--time" in refusal("--model", "m", "--speed", "60")
    assert "--model" in refusal("--model", "../x")
    server.stop()
    assert "driftline serve" in refusal("--model", "m")
