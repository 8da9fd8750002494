"""The jobs of `cargo xtask bench` on Kafka and Spark: streaming.py JOB DRIFTLINE FOLDER FLIGHTS.

The mock cluster and Spark run on this machine, on loopback. Each line printed is a record.
"""

import json
import os
import pickle
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import numpy as np
import pandas as pd
from river import linear_model, preprocessing

sys.path.append(str(Path(__file__).parents[2] / "python/tests"))
job, command, scratch, flights = sys.argv[1:]
KEYS, ROWS_OF_A_KEY = 1000, 1000


def record(tool, rows, start):
    seconds = time.perf_counter() - start
    print(json.dumps({"tool": tool, "rows": rows, "seconds": seconds}), flush=True)


class RiverJoin:
    """River's logistic regression, with the rows that wait for their labels in a dict."""

    def __init__(self):
        self.scaler, self.model = preprocessing.StandardScaler(), linear_model.LogisticRegression()
        self.waiting = {}

    def predict(self, id, features):
        numbers = {name: it for name, it in features.items() if not isinstance(it, str)}
        self.scaler.learn_one(numbers)
        row = self.waiting[id] = self.scaler.transform_one(numbers)
        row.update((f"{name}={it}", 1.0) for name, it in features.items() if isinstance(it, str))
        return self.model.predict_proba_one(row)[True]

    def label(self, id, label):
        if (row := self.waiting.pop(id, None)) is not None:
            self.model.learn_one(row, bool(label))


def driftline_on_kafka(cluster, events):
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        flags = ["--dir", f"{folder}/state", "--kafka", cluster.properties(f"{folder}/kafka")]
        serve = [command, "serve", "--port", "0", *flags]
        with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
            try:
                url = re.search(r"http://\S+", server.stderr.readline())[0] + "/v1/models/m"
                settings = {"learner": "auto-fast", "topics": ["rows", "labels"]}
                body = json.dumps(settings | {"output_topic": "ours"}).encode()
                start = time.perf_counter()
                urllib.request.urlopen(urllib.request.Request(url, body, method="PUT")).close()
                while cluster.count("ours") < events // 2:
                    time.sleep(0.1)
                while json.load(urllib.request.urlopen(url))["rows"] < events // 2:
                    time.sleep(0.02)
                record("auto-fast", events, start)
            finally:
                server.kill()


def river_on_kafka(cluster, events):
    """One partition has the events in order, which spares it the merging."""
    from confluent_kafka import OFFSET_BEGINNING, Producer, TopicPartition

    start, model, left = time.perf_counter(), RiverJoin(), events
    consumer, producer = cluster.consumer(), Producer(cluster.settings)
    consumer.assign([TopicPartition("merged", 0, OFFSET_BEGINNING)])
    while left:
        for message in consumer.consume(min(left, 2000), 1):
            if message.error():
                continue
            event, left = json.loads(message.value()), left - 1
            if "label" in event:
                model.label(event["id"], event["label"])
            else:
                yes = model.predict(event["id"], event["features"])
                answer = {"id": event["id"], "prediction": yes > 0.5, "probability": yes}
                producer.produce("theirs", json.dumps(answer), str(event["id"]))
        producer.poll(0)
    producer.flush()
    record("River", events, start)
    consumer.close()


def kafka():
    from brokers import Cluster, events_of_table

    cluster = Cluster()
    rows, labels, merged = events_of_table(flights)
    cluster.create(rows=4, labels=4, merged=1, ours=4, theirs=4)
    # The mock keeps 5 MB of a partition.
    for topic, events in [("rows", rows), ("labels", labels), ("merged", merged[:150_000])]:
        cluster.send(topic, events)
    driftline_on_kafka(cluster, len(merged))
    river_on_kafka(cluster, 150_000)
    cluster.close()


def made_up_events():
    """A million orders of a thousand shops, each with its label up to an hour later."""
    random, count = np.random.default_rng(0), KEYS * ROWS_OF_A_KEY
    rows = pd.DataFrame({f"x{at}": random.normal(size=count) for at in range(6)})
    rows["town"] = random.choice([f"t{at}" for at in range(20)], count)
    rows["shop"], rows["id"] = np.arange(count) % KEYS, np.arange(count)
    rows["at"] = pd.Timestamp("2025-01-01") + pd.to_timedelta(rows.id, "s")
    known = rows["at"] + pd.to_timedelta(random.integers(1, 3600, count), "s")
    label = rows.x0 + rows.x1 * np.sin(rows.shop) + random.normal(size=count) > 0
    return pd.concat([rows, rows[["shop", "id"]].assign(at=known, label=label.astype(float))])


def river_for_a_key(key, parts, state):
    model = RiverJoin()
    vars(model).update(pickle.loads(state.get[0]) if state.exists else {})
    events, answers = pd.concat(parts).sort_values("at"), []
    names = [name for name in events if name not in ("shop", "id", "at", "label")]
    columns = (events[name].tolist() for name in ["id", "label", *names])
    for id, label, *values in zip(*columns, strict=True):
        if label == label:
            model.label(id, label)
        else:
            answers.append((id, model.predict(id, dict(zip(names, values, strict=True)))))
    state.update((pickle.dumps(vars(model)),))
    yield pd.DataFrame(answers, columns=["id", "probability"])


def nothing_for_a_key(key, parts, state):
    events = pd.concat(parts)
    state.update((b"",))
    yield pd.DataFrame({"id": events.id[events.label.isna()], "probability": 0.5})


def spark():
    from pyspark.sql import SparkSession

    import driftline
    from driftline.spark import PerKey

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings = {"driver.host": "127.0.0.1", "driver.bindAddress": "127.0.0.1", "ui.enabled": False}
    settings |= {"sql.shuffle.partitions": 4, "driver.memory": "4g"}
    builder = SparkSession.builder.config(map={f"spark.{k}": v for k, v in settings.items()})
    session = builder.master("local[2]").getOrCreate()
    types = ("id long, probability double", "model binary", "append", "NoTimeout")

    def by(function):
        return lambda events: events.groupBy("shop").applyInPandasWithState(function, *types)

    tools = {"River": by(river_for_a_key), "no model": by(nothing_for_a_key)}
    for learner in ("auto-fast", "ftrl-adp"):
        model = driftline.Classifier(learner)
        tools[learner] = PerKey(model, key="shop", time="at", id="id", join=True).run
    events = made_up_events()
    # The first, short round warms Java up, and is not recorded.
    for table in (events[events.shop < 20], events):
        for tool, answer in tools.items():
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                Path(folder, "in").mkdir()
                table.to_parquet(f"{folder}/in/0.parquet", index=False, coerce_timestamps="us")
                schema = session.read.parquet(f"{folder}/in").schema
                stream = answer(session.readStream.schema(schema).parquet(f"{folder}/in"))
                stream = stream.writeStream.option("checkpointLocation", f"{folder}/checkpoint")
                start = time.perf_counter()
                stream.trigger(availableNow=True).start(f"{folder}/out").awaitTermination()
                if table is events:
                    record(tool, len(table), start)
                assert session.read.parquet(f"{folder}/out").count() == len(table) // 2
    session.stop()


{"kafka": kafka, "spark": spark}[job]()
