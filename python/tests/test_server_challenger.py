"""A challenger gets its champion's events, is compared with it, and can take its place."""

import json
import math
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

import pytest
from servers import LABELS, made_up_events

import driftline

WEAKER = {"binary": "ftrl-adp", "multiclass": "naive-bayes", "regression": "sgd"}


def timed(events, day=0):
    """With their own times, so that the server's clock leaves no trace in a model."""
    return [{**event, "time": 1.7e9 + 86_400 * day + at} for at, event in enumerate(events)]


def pair(server, task="binary", before=(), **settings):
    champion, challenger = server.client("shop"), server.client("next")
    champion.create(task=task, learner=WEAKER[task], drop=["town"], **settings)
    champion.send(before)
    challenger.create(shadow_of="shop", learner="auto", drop=[])
    return champion, challenger


def logged_answers(server, model):
    query = "SELECT id, answer FROM events WHERE model = ? AND kind = 'predict'"
    return {id: json.loads(answer) for id, answer in server.query(query, model)}


def loss(task, answer, label):
    if task == "regression":
        return abs(answer["prediction"] - label)
    if task == "binary":
        return -math.log(max(abs(answer["probability"] - (not label)), 1e-6))
    return -math.log(max(answer["probabilities"].get(label, 0), 1e-6))


@pytest.mark.parametrize("task", LABELS)
def test_it_learns_as_if_it_were_sent_the_events_and_is_scored_on_the_same_rows(server, task):
    earlier = made_up_events(task, 100, prefix="earlier")
    champion, challenger = pair(server, task, timed(earlier[:-30]))
    events = timed(made_up_events(task, 1500), day=1)
    champion.send([event for event in timed(earlier[-30:]) if "label" in event])
    champion.send(events[:1000])
    assert challenger.status()["comparison"]["events_behind"] == 0
    champion.send(events[1000:2000])
    server.kill()
    server.start()
    champion.send(events[2000:])
    status = challenger.status()
    assert status["arrivals"]["unmatched_labels"] == 0

    direct = server.client("direct")
    direct.create(task=task)
    expected = [answer for answer in direct.send(events) if "prediction" in answer]
    theirs, own = logged_answers(server, "shop"), logged_answers(server, "next")
    assert [own[it["id"]].pop("champion")["answer"] for it in expected] == [
        theirs[it["id"]] for it in expected
    ]
    assert list(own.values()) == expected

    labels = [event for event in events if "label" in event]
    if task == "regression":
        labels = [event for event in labels if own[event["id"]]["prediction"] is not None]
    losses = [[loss(task, side[it["id"]], it["label"]) for it in labels] for side in (theirs, own)]
    comparison = status["comparison"]
    for part in (comparison, comparison["later_half"]):
        means = [fmean(side[-part["rows"] :]) for side in losses]
        assert [part["champion_loss"], part["challenger_loss"]] == pytest.approx(means, rel=1e-5)
        assert part["interval"][0] < part["difference"] < part["interval"][1]
    assert (comparison["rows"], comparison["better"]) == (len(labels), "challenger")
    assert server.metrics("next")["challenger_loss_difference_upper"] < 0


def test_an_equal_gets_no_verdict_and_default_labels_count(server):
    champion, twin = server.client("shop"), server.client("twin")
    champion.create(wait=1, default_label="ok", positive="fraud", learner="auto-fast")
    assert twin.create(shadow_of="shop")["settings"] == {
        **champion.status()["settings"],
        "shadow_of": "shop",
    }
    champion.update(wait="1s")
    twin.update(wait="1s")
    champion.send(made_up_events("binary", 300, late=300))
    deadline = time.monotonic() + 30
    while twin.status()["pending_rows"] and time.monotonic() < deadline:
        time.sleep(0.1)
    comparison = twin.status()["comparison"]
    assert (comparison["rows"], comparison["difference"], comparison["better"]) == (300, 0, None)


@pytest.mark.parametrize("task", LABELS)
def test_a_promotion_keeps_the_waiting_rows_and_a_second_one_undoes_it(server, task):
    old = timed(made_up_events(task, 60, late=50, prefix="old"))
    champion, challenger = pair(server, task, old)
    champion.send(timed(made_up_events(task, 400), day=1))
    served, probe = logged_answers(server, "shop"), {"x": 0.3, "town": "Oslo"}
    specs = [model.status()["learner"] for model in (champion, challenger)]

    promoted = challenger.promote()
    assert [promoted[key] for key in ("name", "learner", "pending_rows", "lost_waiting_rows")] == [
        *("shop", specs[1]),
        *(70, 0),
    ]
    server.kill()
    server.start()
    for id in ("old30", "399"):
        assert champion.predict(probe, id) == served[id]
    label = LABELS[task](0.3, "Oslo")
    assert [champion.label(id, label) for id in ("old30", "399")] == ["learned"] * 2
    champion.send(timed(made_up_events(task, 400, prefix="new"), day=2))
    demoted = challenger.status()
    assert (demoted["learner"], demoted["comparison"]["better"]) == (specs[0], "champion")
    assert champion.create(task=task, learner=WEAKER[task], drop=["town"])["learner"] == specs[1]
    assert challenger.create(shadow_of="shop", learner="auto", drop=[])["learner"] == specs[0]

    before = challenger.explain(probe)["total"]
    assert challenger.promote()["pending_rows"] == 88
    assert champion.explain(probe)["total"] == before


def test_no_row_is_lost_to_promotions_and_uploads_under_load(server):
    champion, challenger = pair(server)
    events = made_up_events("binary", 1200, late=200)
    champion.download("empty.model")
    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(lambda: [champion.send([event])[0] for event in events])
        while not sending.done():
            assert challenger.promote()["lost_waiting_rows"] == 0
            assert champion.upload("empty.model")["lost_waiting_rows"] == 0
    assert {it["outcome"] for it in sending.result() if "outcome" in it} == {"learned"}
    assert champion.status()["pending_rows"] == 200


def test_a_trained_file_can_be_the_challenger(server):
    trained = server.client("trained")
    trained.create()
    trained.send(made_up_events("binary", 1000, prefix="history"))
    trained.download("trained.model")
    champion, challenger = pair(server)
    events = made_up_events("binary", 300)
    champion.send(events[:100])
    assert challenger.upload("trained.model")["settings"]["shadow_of"] == "shop"
    champion.send(events[100:])
    comparison = challenger.status()["comparison"]
    assert (comparison["rows"], comparison["better"]) == (220, "challenger")


def test_what_a_challenger_cannot_take_is_counted_and_costs_the_champion_nothing(server):
    champion, challenger = server.client("shop"), server.client("next")
    champion.create(categorical=["code"])
    challenger.create(shadow_of="shop", categorical=[])
    champion.send({"features": {"code": code}, "label": True} for code in (1.5, "n/k", 2.5))
    server.kill()
    server.start()
    status = challenger.status()
    assert (status["rows"], status["comparison"]["refused_events"]) == (2, 1)
    assert "`code`" in json.loads(server.query("SELECT answer FROM events")[-2][0])["refused"]


def test_each_misuse_is_refused_with_its_remedy(server):
    champion, challenger = pair(server, positive="fraud")
    champion.learn({"x": 1}, "fraud")
    third = server.client("third")
    for words, misuse in {
        "409: .*gets the events of `shop`": lambda: challenger.predict({"x": 1}),
        "409: .*`next`; delete each challenger first": champion.delete,
        "409: this model is not a challenger; promote `next`": champion.promote,
        "409: `shadow_of`.*name its champion, `shop`": lambda: third.create(shadow_of="next"),
        "404: `shadow_of`": lambda: third.create(shadow_of="third"),
        "400: `task`": lambda: third.create(shadow_of="shop", task="regression"),
        "400: .*contradicts": lambda: third.create(shadow_of="shop", positive="ok"),
        "400: `shadow_of`": lambda: champion.update(shadow_of="next"),
        "409: this model exists": lambda: champion.create(shadow_of="shop"),
    }.items():
        with pytest.raises(driftline.ServerError, match=words):
            misuse()
    challenger.delete()
    champion.delete()
    assert server.request("GET", "/v1/models")[1] == []


def test_a_backup_has_the_challenger_and_it_goes_on(server, command):
    champion, challenger = pair(server)
    events = timed(made_up_events("binary", 300))
    champion.send(events[:300])
    command("backup", "--dir", "state", "--to", "copy")
    champion.send(events[300:])
    expected = challenger.status()["comparison"]
    server.stop()
    server.folder.rename("original")
    server.folder.with_name("copy").rename("state")
    server.start()
    champion.send(events[300:])
    assert challenger.status()["comparison"] == expected
