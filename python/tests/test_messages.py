"""A message names options as its front end has them, and leaves the user's own text alone."""

import inspect
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import driftline
from driftline import Classifier, Forecaster, MultiClassifier, Regressor


def source(root, *places):
    """The Rust of these files and folders without its comments, and with its strings unbroken."""
    files = [file for place in places for file in (root / "crates").glob(place)]
    assert files
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    return re.sub(r"\\\n\s*|^\s*//.*", "", text, flags=re.MULTILINE)


def options_in(text):
    return set(re.findall(r"\{--([a-z-]+)", text))


READERS, LIBRARY = "stream-io/src/**/*.rs", "driftline/src/**/*.rs"


def test_every_option_is_data_and_is_a_flag(root, command):
    text = source(root, READERS, LIBRARY)
    helps = "".join(command(name, "-h") for name in ("run", "compare", "forecast"))
    flags = re.findall(r"^ +--([a-z-]+)", helps, re.M)
    assert len(options_in(text)) > 30
    assert options_in(text) <= set(flags)
    whole_commands = r"driftline (run|forecast) (INPUT )?--\w+"
    assert re.findall(r"(?<![{-])--[a-z-]{2,}", re.sub(whole_commands, "", text)) == []


def test_every_option_of_a_stream_is_a_key_of_an_experiment(root, command):
    def keys_offered(text):
        Path("study.toml").write_text(text)
        run = [command.path, "experiment", "study.toml", "--out", "study"]
        return re.findall(r"`([a-z-]+)`", subprocess.run(run, capture_output=True).stderr.decode())

    keys = keys_offered("unknown = 1") + keys_offered("streams = [{ read = { unknown = 1 } }]")
    # A stream of an experiment is one file.
    options = options_in(source(root, READERS, "driftline/src/timing_options.rs")) - {"labels"}
    assert options <= set(keys)


def test_an_experiment_spells_an_option_with_its_value():
    Path("rows.csv").write_text("x,y\n1,0\n2,1\n")
    Path("study.toml").write_text(
        'learners = ["auto"]\nstreams = [{ file = "rows.csv", read = { encoding = "morse" } }]'
    )
    with pytest.raises(ValueError, match='`encoding = "morse"` is not known'):
        driftline.run_experiment("study.toml")


def test_the_keywords_of_messages_are_those_that_models_take(root):
    listed = re.search(r'KEYWORDS: &str =\s*"(.*?)"', source(root, "python/src/error.rs"))[1]
    calls = [Classifier, MultiClassifier, Regressor, Classifier.test_then_train, Classifier.run]
    calls += [Forecaster, Forecaster.forecast]
    taken = {name for call in calls for name in inspect.signature(call).parameters}
    named = {name.replace("-", "_") for name in options_in(source(root, READERS, LIBRARY))}
    assert set(listed.split()) == taken & named


def test_a_remedy_is_worded_for_python():
    model = Classifier()
    with pytest.raises(ValueError, match="more than two classes") as refused:
        model.test_then_train([[1.0]] * 3, [0, 1, 2])
    assert str(refused.value).endswith(
        'start a new model with `Regressor` or `MultiClassifier`, with `positive="VALUE"` to tell '
        "one class from the rest, or with another `label`"
    )
    with pytest.raises(ValueError, match='with `date_format="day-first"` or'):
        model.predict({"x": 1}, id="a", time="03/04/2024")
    with pytest.warns(UserWarning, match="if it is one, name it in `id` or `drop`$"):
        model.test_then_train(pd.DataFrame({"id": [7, 8, 9]}), [0, 0, 0])
    assert "every label was negative; check `label` and `positive`" in model.report()["warnings"]


def test_a_remedy_is_worded_for_the_server(server):
    client = server.client("shop")
    client.create()
    client.learn({"x": 1}, "yes")
    client.learn({"x": 2}, "no")
    with pytest.raises(driftline.ServerError) as refused:
        client.learn({"x": 3}, "fox")
    assert str(refused.value).endswith(
        'start a new model with `"task": "multiclass"`, with `"positive": "VALUE"` to tell one '
        "class from the rest"
    )


def test_a_column_named_like_a_flag_keeps_its_name():
    model = Classifier()
    model.test_then_train(pd.DataFrame({"x": [0.5, 1.5], "--join": [1.5, 2.5]}), [0, 1])
    assert model.notes["numeric columns"] == "x, --join"
    with pytest.raises(ValueError, match=r"missing here: --join\. .* add or rename them$"):
        model.test_then_train(pd.DataFrame({"x": [0.5]}), [0])
    with pytest.warns(UserWarning, match="trained without: --label-time$"):
        model.test_then_train(pd.DataFrame({"x": [1], "--join": [1], "--label-time": [1]}), [0])
