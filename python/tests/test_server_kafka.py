"""Models that read topics, against librdkafka's mock cluster."""

import json
import os
import random
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from brokers import Cluster, events_of_table, eventually
from servers import made_up_events

OUTPUTS = {"output_topic": "answers", "dead_letter_topic": "dead"}


def refusal(command, properties):
    Path("wrong").write_text(properties)
    arguments = [command.path, "serve", "--dir", "state", "--port", "0", "--kafka", "wrong"]
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=30)
    assert (done.returncode, Path("state").exists()) == (2, False)
    return done.stderr


@pytest.fixture
def cluster(command):
    if "leaves Kafka out" in (error := refusal(command, "")):
        assert "--features kafka" in error
        assert "DRIFTLINE_KAFKA" not in os.environ
        pytest.skip("left out, as DRIFTLINE_KAFKA is not set: Kafka")
    own = Cluster()
    own.create(answers=2, dead=1)
    yield own
    own.close()


def reading(serve, cluster, *flags, **settings):
    server = serve("--kafka", cluster.properties(), *flags)
    server.client("m").create(**settings)
    return server


def status_after(server, messages):
    def has_all(status):
        return (status["kafka"]["messages"], status["kafka"]["lag"]) == (messages, 0)

    return eventually(server.client("m").status, has_all)


def problem(server):
    return server.client("m").status()["kafka"]["problem"]


def logged(server, kinds="'predict', 'label', 'learn'"):
    query = (
        f"SELECT event, answer FROM events WHERE model = 'm' AND kind IN ({kinds}) ORDER BY number"
    )
    return [[json.loads(text) for text in row] for row in server.query(query)]


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_a_topic_gets_the_answers_of_http_and_the_group_its_offsets(serve, cluster, task):
    events = made_up_events(task, 300)
    cluster.create(events=1)
    cluster.send("events", events)
    server = reading(serve, cluster, task=task, topics=["events"], **OUTPUTS)
    server.client("twin").create(task=task)
    expected = {it["id"]: it for it in server.client("twin").send(events) if "prediction" in it}
    assert status_after(server, len(events))["kafka"]["offsets"] == {"events": {"0": len(events)}}
    assert dict(eventually(lambda: cluster.read("answers"), lambda it: len(it) >= 300)) == expected
    eventually(lambda: cluster.committed("driftline-m", "events") == [len(events)])
    assert server.metrics("m")["kafka_lag"] == 0


def test_bad_messages_are_set_aside_with_their_reasons_and_block_nothing(serve, cluster):
    good = made_up_events("binary", 4, late=2)
    bad = [b"nonsense", b"\xff\xfe", None, {"id": 1}, {"features": {"x": 1}, "label": [1]}]
    bad += [{"features": {}, "time": "soon"}, {"features": {"x": "y" * 300_000}}]
    cluster.create(events=2)
    cluster.send("events", [good[0], *bad, good[1:]])
    server = reading(serve, cluster, topics=["events"], **OUTPUTS)
    status = status_after(server, 9)
    assert (status["kafka"]["refused_messages"], status["rows"]) == (7, 2)
    letters = eventually(lambda: cluster.read("dead"), lambda it: len(it) == 7)
    by_place = {(it["partition"], it["offset"]): it for _, it in letters}
    assert (by_place[1, 0]["message"], by_place[0, 3]["field"]) == ("nonsense", "time")
    assert all(it["topic"] == "events" and it["error"] for it in by_place.values())
    server.kill()
    server.start()
    assert (
        status_after(server, 9)["kafka"]["refused_messages"]
        == len(logged(server, "'refused'"))
        == 7
    )
    assert "messages set aside" in str(server.request("GET", "/dashboard/models/m")[1])


def test_kills_and_an_outage_lose_and_double_nothing(serve, cluster):
    chance, sent = random.Random(1), []
    # The mock keeps 5 MB of a partition, and answers that are sent again take room too.
    cluster.create(events=4, many=16)
    server = reading(serve, cluster, topics=["events"], learner="auto-fast", output_topic="many")
    for turn in range(20):
        # Only their offsets can keep those without ids from being learned twice.
        events = [{"features": {"n": len(sent) + it}, "label": it % 2} for it in range(3000)]
        events[::2] = [event | {"id": event["features"]["n"]} for event in events[::2]]
        cluster.send("events", events)
        sent += events
        if turn == 10:
            cluster.go_down()
            assert "Kafka is being waited for" in eventually(lambda: problem(server))
            assert "Its topics need a look" in str(server.request("GET", "/dashboard/models/m")[1])
            assert server.client("m").send([{"features": {"n": -1}, "id": "by hand"}])
            cluster.come_up()
        if turn % 2:
            eventually(server.client("m").status, lambda it, n=turn: it["rows"] > 3000 * n)
        time.sleep(chance.random() * 0.1)
        server.kill()
        server.start()
    status, log = status_after(server, 60_000), logged(server)
    assert (status["rows"], status["kafka"]["problem"]) == (60_000, None)
    assert sorted(event["features"]["n"] for event, _ in log) == list(range(-1, 60_000))
    answers = {(answer["id"], answer["probability"]) for _, answer in log}

    def published():
        return {(it["id"], it["probability"]) for _, it in cluster.read("many")}

    eventually(lambda: (answers - (it := published()), it - answers), (set(), set()).__eq__)


def test_deleted_offsets_are_reported(serve, cluster):
    cluster.create(events=1)
    cluster.send("events", made_up_events("binary", 5))
    server = reading(serve, cluster, topics=["events"], learner="ftrl-adp", drop=["padding"])
    status_after(server, 5)
    server.stop()
    padded = ({"features": {"padding": os.urandom(50_000).hex()}} for _ in range(200))
    cluster.send("events", padded)
    server.start()
    status = eventually(server.client("m").status, lambda it: it["kafka"]["lag"] == 0)
    kafka = status["kafka"]
    assert 0 < kafka["lost_messages"] == 205 - kafka["messages"]
    assert "from offset 5, had been deleted" in kafka["last_loss"] in "".join(status["warnings"])
    assert kafka["last_loss"] in server.stop()


def test_a_topic_that_is_made_again_is_read_from_its_start_with_a_warning(serve, cluster):
    cluster.create(events=2)
    cluster.send("events", made_up_events("binary", 30))
    server = reading(serve, cluster, topics=["events"])
    status_after(server, 40)
    server.stop()
    with closing(Cluster()) as other:
        other.create(events=2)
        other.send("events", made_up_events("binary", 6, prefix="new"))
        other.properties()
        server.start()
        assert "is taken to be new" in status_after(server, 46)["kafka"]["last_loss"]
        server.stop()


def test_a_backlog_ends_no_wait_early_and_an_idle_topic_holds_nothing_up(serve, cluster):
    cluster.create(rows=2, labels=2, silent=3)
    start = int(time.time() * 1000) - 3_600_000
    for topic, field, lateness in [("labels", "label", 900), ("rows", "features", 0)]:
        for n in range(40):
            event = {"id": n, field: n % 2 if lateness else {"x": n}}
            stamp = start + 700 * n + lateness
            cluster.producer.produce(topic, json.dumps(event), partition=n % 2, timestamp=stamp)
    cluster.send("rows", [{"id": "never", "features": {"x": 1}}], timestamp=start + 60_000)
    server = reading(serve, cluster, topics=["rows", "labels", "silent"], wait="1s")
    status = eventually(server.client("m").status, lambda it: it["arrivals"]["expired_rows"])
    assert (status["rows"], status["arrivals"]["expired_rows"]) == (40, 1)
    assert {answer["outcome"] for _, answer in logged(server, "'label'")} == {"learned"}


def test_the_position_outlasts_every_replacement_of_the_model(serve, cluster):
    cluster.create(events=3)
    server = reading(serve, cluster, topics=["events"], partitions=[0, 2], learner="ftrl-adp")
    client, rounds = server.client("m"), []

    def go_on():
        cluster.send("events", [{"features": {"x": it}, "label": it % 2} for it in range(30)])
        rounds.append(status_after(server, 20 * len(rounds) + 20)["rows"])

    go_on()
    file, snapshot = server.file("m"), server.request("POST", "/v1/models/m/snapshots")[1]
    server.client("next").create(shadow_of="m", learner="auto-fast")
    go_on()
    for method, path, body in [
        ("POST", "next/promote", None),
        ("POST", f"m/snapshots/{snapshot['event']}/restore", None),
        ("PUT", "m/file", file),
        ("PATCH", "m", {"output_topic": "answers"}),
    ]:
        assert server.request(method, f"/v1/models/{path}", body)[0] == 200
        go_on()
    assert len(logged(server)) == 120
    assert "kafka" not in server.client("next").status()
    eventually(lambda: len(cluster.read("answers")) == 20)
    server.request("PATCH", "/v1/models/m", {"topics": []})
    time.sleep(1.5)
    cluster.send("events", [{"features": {"x": 1}, "label": 1}])
    server.kill()
    server.start()
    assert client.status()["kafka"]["messages"] == 120
    server.request("PATCH", "/v1/models/m", {"topics": ["events"]})
    status_after(server, 121)


def test_wrong_properties_are_refused_and_no_secret_is_shown(command, cluster):
    broker = "bootstrap.servers=127.0.0.1:1\n"
    for properties, words in [
        ("sasl.password=hunter2", "names no broker"),
        (broker + "sasl.pasword=hunter2", "sasl.pasword"),
        (broker + "hunter2", "line 2 is not NAME=VALUE"),
    ]:
        error = refusal(command, properties)
        assert words in error
        assert "hunter2" not in error


def test_topics_are_checked_and_a_server_without_kafka_says_so(server):
    for settings, field in [
        ({"topics": ["a b"]}, "topics"),
        ({"topics": ["a"], "dead_letter_topic": "a"}, "dead_letter_topic"),
        ({"topics": ["a"], "partitions": [-1]}, "partitions"),
        ({"topics": ["a"], "shadow_of": "other"}, "topics"),
    ]:
        status, refused = server.request("PUT", "/v1/models/m", settings)
        assert (status, refused["field"]) == (400, field)
    server.client("m").create(topics=["a"])
    assert "without --kafka" in eventually(lambda: problem(server))
    assert server.request("PUT", "/v1/models/m", {})[0] == 409


def run_with_join(command, events):
    flat = ({"id": it["id"], "time": it["time"]} | it.get("features", it) for it in events)
    Path("events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in flat))
    flags = "--learner auto-fast --join --id id --time time --wait 1d"
    return command.json("run", "events.jsonl", *flags.split())


def test_flights_from_eight_partitions_or_from_one_match_a_run(serve, cluster, command, streams):
    rows, labels, merged = events_of_table(streams.parent / "tables/binary/flights.csv.gz")
    cluster.create(rows=4, labels=4, merged=1)
    cluster.send("labels", labels)
    cluster.send("rows", rows)
    settings = {"learner": "auto-fast", "wait": "1d"}
    server = reading(serve, cluster, topics=["labels", "rows"], **settings)
    expected, found = run_with_join(command, merged), status_after(server, len(merged))
    assert found["rows"] == expected["rows"] > 0.999 * len(rows)
    assert found["arrivals"]["expired_rows"] == expected["arrivals"]["expired_rows"]
    assert found["log_loss"] == pytest.approx(expected["log_loss"], rel=0.01)

    server.request("DELETE", "/v1/models/m")
    cluster.send("merged", first := merged[:150_000])
    server.client("m").create(topics=["merged"], **settings)
    assert status_after(server, len(first))["log_loss"] == run_with_join(command, first)["log_loss"]
