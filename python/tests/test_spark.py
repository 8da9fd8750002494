"""A model for each key on Spark, which runs here on loopback."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyspark
import pytest
from pyspark.sql import SparkSession

import driftline
from driftline.spark import PerKey

pytestmark = [
    pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java"),
    pytest.mark.filterwarnings("ignore:PySpark does not yet fully support"),
]
NAMES = {"key": "shop", "id": "order", "time": "at"}
# A cluster of processes takes a minute more to start, so CI leaves it out.
MASTER = os.environ.get("DRIFTLINE_SPARK_MASTER", "local[2]")


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("spark"))
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_HOSTNAME", "127.0.0.1")
        patch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("PYTHONPATH", str(Path(driftline.__file__).parents[1]))
        settings = {"driver.host": "127.0.0.1", "driver.bindAddress": "127.0.0.1"}
        settings |= {
            "ui.enabled": False,
            "sql.shuffle.partitions": 2,
            "sql.session.timeZone": "UTC",
        }
        # So a key's events come in several parts.
        settings |= {"sql.execution.arrow.maxRecordsPerBatch": 100}
        builder = SparkSession.builder.config(map={f"spark.{k}": v for k, v in settings.items()})
        session = builder.master(MASTER).getOrCreate()
        yield session
        session.stop()


def orders(count=1200):
    """The rows of four shops, each with a rule of its own, and their labels up to an hour later."""
    random = np.random.default_rng(1)
    rows = pd.DataFrame({"shop": random.choice(["a", "b", "NA", "d.e"], count)})
    rows["order"] = 2**60 + np.arange(count)
    rows["at"] = pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(count) // 3, "min")
    rows["amount"], rows["town"] = random.normal(size=count), random.choice(["Ayr", "Oslo"], count)
    size = rows.amount * np.where(rows.shop == "a", 1, -1) + random.normal(0, 0.3, count)
    known = rows["at"] + pd.to_timedelta(random.integers(0, 60, count), "min")
    return rows, rows[["shop", "order"]].assign(at=known, label=size)


def locally(new_model, rows, labels, answer):
    """Each order's answer from a model that is given one event at a time, and each shop's model."""
    events = pd.concat([rows.assign(is_label=False), labels.assign(is_label=True)])
    models, answers = {}, {}
    for it in events.sort_values(["at", "is_label", "order"]).itertuples():
        model = models.setdefault(it.shop, None) or new_model()
        models[it.shop] = model
        if it.is_label:
            model.label(it.order, it.label, it.at)
        else:
            features = {"amount": it.amount, "town": it.town}
            answers[it.order] = answer(model.predict(features, it.order, it.at))
    return pd.Series(answers).sort_index(), models


def on_spark(spark, table, name):
    table.sample(frac=1, random_state=1).to_parquet(name, coerce_timestamps="us", index=False)
    return spark.read.parquet(str(Path(name).absolute()))


TASKS = {
    "binary": (driftline.Classifier, {}, lambda size: size > 0, "probability", lambda it: it),
    "multiclass": (
        driftline.MultiClassifier,
        {},
        lambda size: pd.cut(size, [-9, -1, 1, 9], labels=["low", "mid", "high"]).astype(str),
        "probability",
        lambda it: max(it.values(), default=0),
    ),
    "regression": (
        driftline.Regressor,
        {"quantiles": [0.9]},
        lambda size: size,
        "q0.9",
        lambda it: it.quantiles[0.9],
    ),
}


@pytest.mark.parametrize("task", TASKS)
def test_in_batch_each_key_gets_the_answers_of_a_local_model(spark, task):
    kind, keywords, labelled, column, answer = TASKS[task]
    rows, labels = orders()
    labels["label"] = labelled(labels.label)
    expected, _ = locally(lambda: kind(wait="45m", **keywords), rows, labels, answer)
    shops = PerKey(kind(wait="45m", **keywords), **NAMES)
    found = shops.run(on_spark(spark, rows, "r.parquet"), on_spark(spark, labels, "l.parquet"))
    found = found.toPandas().set_index("order").sort_index()
    assert found.shop.tolist() == rows.shop.tolist()
    np.testing.assert_array_equal(found[column], expected)


def test_rows_with_their_labels_need_no_id_and_each_model_is_a_file(spark, command):
    rows, labels = orders()
    table = rows.assign(label=labels.label, at=rows["at"] + pd.to_timedelta(rows.index, "ms"))
    table = table.drop(columns="order")
    shops = PerKey(driftline.Regressor("rls"), key=["shop", "town"], time="at")
    files = {
        (it.shop, it.town): it.model for it in shops.fit(on_spark(spark, table, "t")).collect()
    }
    assert len(files) == 8
    Path("m").write_bytes(files["a", "Oslo"])
    own = table[(table.shop == "a") & (table.town == "Oslo")].drop(columns=["shop", "town"])
    local = driftline.Regressor("rls")
    local.run(own, time="at")
    assert driftline.Regressor.load("m").strongest_features() == local.strongest_features()
    assert command.json("inspect", "m")["rows_learned"] == len(own)


def kill_an_executor(spark):
    """Of this session's own cluster, which has it among the descendants of its JVM."""
    listing = subprocess.check_output(
        ["ps", "-ww", "-o", "pid=,args=", "--ppid", jvm(spark)], text=True
    )
    executors = [line.split()[0] for line in listing.splitlines() if "ExecutorBackend" in line]
    os.kill(int(executors[0]), signal.SIGKILL)


def jvm(spark):
    return str(spark.sparkContext._gateway.proc.pid)


def test_a_stream_goes_on_from_its_checkpoint_as_a_local_model_would(spark):
    rows, labels = orders()
    labels["label"] = labels.label > 0
    expected, models = locally(driftline.Classifier, rows, labels, lambda it: it)
    folder = Path.cwd()
    schemas = {
        "rows": on_spark(spark, rows, "r").schema,
        "labels": on_spark(spark, labels, "l").schema,
    }
    for name in schemas:
        Path(name).mkdir()

    def start():
        streams = [spark.readStream.schema(schemas[it]).parquet(f"{folder}/{it}") for it in schemas]
        answers = PerKey(driftline.Classifier(), **NAMES).run(*streams).writeStream
        answers = answers.option("checkpointLocation", f"{folder}/checkpoint")
        return answers.trigger(availableNow=True).start(f"{folder}/out")

    for hour in range(0, 8, 2):
        for name, table in [("rows", rows), ("labels", labels)]:
            on_spark(spark, table[table["at"].dt.hour // 2 == hour // 2], f"{name}/{hour}.parquet")
        query = start()
        if MASTER.startswith("local-cluster") and hour == 4:
            while not spark.sparkContext.statusTracker().getActiveStageIds():
                assert not query.awaitTermination(0.01)
            kill_an_executor(spark)
        query.awaitTermination()
    found = spark.read.parquet(f"{folder}/out").toPandas().set_index("order").sort_index()
    np.testing.assert_array_equal(found.probability, expected)

    for shop, file in PerKey.checkpointed(spark, folder / "checkpoint").collect():
        Path("m").write_bytes(file)
        exported, local = driftline.Classifier.load("m"), models.pop(shop)
        assert exported.rows_learned == local.rows_learned
        weights = [list(it.strongest_features().values()) for it in (exported, local)]
        assert weights[0] == weights[1]
    assert not models


def test_a_mistake_is_named(spark):
    rows, labels = (on_spark(spark, it, name) for it, name in zip(orders(), "rl", strict=True))
    shops = PerKey(driftline.Classifier(), **NAMES)
    with pytest.raises(ValueError, match="`labels` has no column `shop`"):
        shops.run(rows, labels.drop("shop"))
    with pytest.raises(ValueError, match="`rows` has no column `label`"):
        shops.run(rows)
    with pytest.raises(ValueError, match="name its column in `id`"):
        PerKey(driftline.Classifier(), key="shop", time="at").run(rows, labels)
    with pytest.raises(Exception, match=r"the key \S+: .*label"):
        shops.run(rows, labels).collect()
