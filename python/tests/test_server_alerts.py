"""What an operator watches, and the files in deploy/."""

import math
import os
import re
import shutil
import subprocess
import time
from pathlib import Path
from statistics import fmean

import pytest
from servers import LABELS, made_up_events

import driftline


def program(name):
    found = shutil.which(name)
    if not found and "CI" not in os.environ:
        pytest.skip(f"left out, as {name} is not installed")
    assert found, f"{name} is not installed"
    return found


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_the_recent_losses_are_those_of_the_served_answers(server, task):
    model, events = server.client("m"), made_up_events(task, 1500)
    model.create(task=task)
    answers = {it["id"]: it for it in model.send(events) if "prediction" in it}
    labels = {it["id"]: it["label"] for it in events if "label" in it}
    labels["1400"] = next(other for other in labels.values() if other != labels["1400"])
    assert model.label("1400", labels["1400"]) == "corrected"

    def likelihood(id):
        if task == "binary":
            return abs(answers[id]["probability"] - (not labels[id]))
        return answers[id]["probabilities"][labels[id]]

    recent, given = list(labels)[-1000:], list(labels.values())
    surprise = {label: -math.log(given.count(label) / len(given)) for label in set(given)}
    metrics = server.metrics("m")
    expected = {
        "recent_loss": fmean(-math.log(likelihood(id)) for id in recent),
        "constant_recent_loss": fmean(surprise[labels[id]] for id in recent),
    }
    if task == "binary":
        expected["recent_mean_prediction"] = fmean(answers[id]["probability"] for id in recent)
        expected["recent_mean_label"] = fmean(labels[id] for id in recent)
    assert {name: metrics[name] for name in expected} == pytest.approx(expected)
    assert model.status()["constant_log_loss"] == pytest.approx(fmean(map(surprise.get, given)))


def test_a_label_that_finds_no_row_does_not_make_the_labels_fresh(server):
    model = server.client("m")
    model.create()
    assert "label_age_seconds" not in server.metrics("m")
    model.predict({"x": 1}, "a")
    time.sleep(0.3)
    model.label("another", True)
    with pytest.raises(driftline.ServerError):
        model.predict({"x": "text"})
    metrics = server.metrics("m")
    assert (metrics["requests_total"], metrics["refusals_total"]) == (3, 1)
    server.kill()
    server.start()
    assert server.metrics("m")["label_age_seconds"] >= metrics["label_age_seconds"] >= 0.3
    before = time.monotonic()
    model.label("a", True)
    assert server.metrics("m")["label_age_seconds"] <= time.monotonic() - before


def test_the_rules_pass_promtool_and_name_metrics_that_exist(server, root):
    server.client("m").create(topics=["events"])
    server.client("m").send(made_up_events("binary", 50))
    text, promtool = server.request("GET", "/metrics")[1], program("promtool")
    subprocess.run([promtool, "check", "metrics"], input=text, check=True)
    subprocess.run([promtool, "test", "rules", root / "deploy/alerts.test.yml"], check=True)
    named = set(re.findall(r"driftline_\w+", (root / "deploy/alerts.yml").read_text()))
    # It is there only while Kafka answers.
    named.remove("driftline_model_kafka_lag")
    assert named <= set(re.findall(r"^driftline_\w+", text.decode(), re.MULTILINE))


def test_the_units_command_serves(root, command):
    unit = (root / "deploy/driftline.service").read_text()
    arguments = re.search(r"^ExecStart=\S+ (.*)", unit, re.MULTILINE)[1]
    Path("token").write_text("secret\n")
    arguments = [*re.sub("%[Sd]", ".", arguments).split(), "--port", "0"]
    with subprocess.Popen([command.path, *arguments], stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://127.0.0.1:\d+", process.stderr.readline())[0]
            assert driftline.Client("m", url, token="secret").create()["rows"] == 0
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.mark.parametrize("task", LABELS)
def test_every_key_of_an_answer_is_described(server, task):
    schemas = server.request("GET", "/openapi.json")[1]["components"]["schemas"]
    model, challenger = server.client("m"), server.client("next")
    model.create(task=task)
    challenger.create(shadow_of="m")
    model.send(made_up_events(task, 100))
    status, why = challenger.status(), model.explain({"x": 1, "town": "Ayr"})
    schemas["Explanation"] = schemas["Explanation"]["allOf"][1]
    schemas["Explanation"]["properties"] |= schemas["Answer"]["properties"]
    for name, answer in {
        "Status": status | challenger.promote(),
        "Feed": status["feed"],
        "Comparison": status["comparison"],
        "Losses": status["comparison"]["later_half"],
        "Importance": model.importance()[0],
        "Explanation": why,
        "Effect": why["effects"][0],
    }.items():
        assert set(answer) <= set(schemas[name]["properties"]), name
