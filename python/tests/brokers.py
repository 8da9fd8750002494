"""librdkafka's mock cluster, which runs within the test's process and listens on loopback."""

import ctypes
import json
import time
from pathlib import Path

import confluent_kafka
import pandas as pd
from confluent_kafka import Consumer, Producer, TopicPartition


def librdkafka():
    """The Python package does not wrap the mock cluster, but its copy of the library has it."""
    library = ctypes.CDLL(confluent_kafka.cimpl.__file__)
    library.rd_kafka_new.restype = library.rd_kafka_mock_cluster_new.restype = ctypes.c_void_p
    library.rd_kafka_conf_new.restype = ctypes.c_void_p
    library.rd_kafka_mock_cluster_bootstraps.restype = ctypes.c_char_p
    return library


class Cluster:
    """It keeps the last 5 MB of each partition."""

    def __init__(self):
        self.library = library = librdkafka()
        settings = ctypes.c_void_p(library.rd_kafka_conf_new())
        library.rd_kafka_conf_set(settings, b"log_level", b"0", None, 0)
        self.client = ctypes.c_void_p(library.rd_kafka_new(0, settings, None, 0))
        self.handle = ctypes.c_void_p(library.rd_kafka_mock_cluster_new(self.client, 1))
        self.connect(library.rd_kafka_mock_cluster_bootstraps(self.handle).decode())

    def connect(self, address):
        assert address.startswith("127.0.0.1:")
        self.settings = {"bootstrap.servers": address, "log_level": 0}
        compressing = {"compression.type": "zstd", "linger.ms": 50, "enable.idempotence": True}
        self.producer = Producer(self.settings | compressing | {"queue.buffering.max.messages": 0})
        self.partitions, self.watcher = {}, None

    def properties(self, path="kafka.properties"):
        Path(path).write_text(
            f"# A test\nbootstrap.servers = {self.settings['bootstrap.servers']}\n"
        )
        return path

    def create(self, **partitions):
        for topic, count in partitions.items():
            assert (
                self.library.rd_kafka_mock_topic_create(self.handle, topic.encode(), count, 1) == 0
            )
        self.partitions |= partitions

    def go_down(self):
        self.library.rd_kafka_mock_broker_set_down(self.handle, 1)

    def come_up(self):
        self.library.rd_kafka_mock_broker_set_up(self.handle, 1)

    def send(self, topic, events, **options):
        """To its partitions in turn."""
        for turn, event in enumerate(events):
            payload = json.dumps(event).encode() if isinstance(event, dict | list) else event
            self.producer.produce(
                topic, payload, partition=turn % self.partitions[topic], **options
            )
        assert self.producer.flush(60) == 0

    def consumer(self, group="test"):
        own = {"group.id": group, "enable.auto.commit": False, "enable.partition.eof": True}
        return Consumer(self.settings | own | {"fetch.wait.max.ms": 10})

    def read(self, topic):
        """The key and the JSON of every message, partition by partition."""
        consumer, found = self.consumer(), [[] for _ in range(self.partitions[topic])]
        beginning, ends = confluent_kafka.OFFSET_BEGINNING, set()
        consumer.assign([TopicPartition(topic, it, beginning) for it in range(len(found))])
        while len(ends) < len(found):
            message = consumer.poll(30)
            if message.error():
                assert message.error().code() == confluent_kafka.KafkaError._PARTITION_EOF
                ends.add(message.partition())
            else:
                key = message.key() and message.key().decode()
                found[message.partition()].append((key, json.loads(message.value())))
        consumer.close()
        return [message for own in found for message in own]

    def count(self, topic):
        """The messages that a topic has ever had."""
        self.watcher = self.watcher or self.consumer()
        partitions = (TopicPartition(topic, it) for it in range(self.partitions[topic]))
        return sum(self.watcher.get_watermark_offsets(it, 30)[1] for it in partitions)

    def committed(self, group, topic):
        consumer = self.consumer(group)
        asked = [TopicPartition(topic, it) for it in range(self.partitions[topic])]
        offsets = [it.offset for it in consumer.committed(asked, 30)]
        consumer.close()
        return offsets

    def close(self):
        if self.watcher is not None:
            self.watcher.close()
        self.producer.close()
        self.library.rd_kafka_mock_cluster_destroy(self.handle)
        self.library.rd_kafka_destroy(self.client)


def events_of_table(path):
    """The rows and the labels of a real table, each by time, and both as one stream."""
    table = pd.read_csv(path)
    features = table.drop(columns=["time", "known", "label"]).to_dict("records")
    rows = [{"id": n, "time": at, "features": features[n]} for n, at in enumerate(table.time)]
    known = table.sort_values("known", kind="stable")
    labels = [
        {"id": n, "time": at, "label": it} for n, at, it in known[["known", "label"]].itertuples()
    ]
    return rows, labels, sorted(rows + labels, key=lambda event: event["time"])


def eventually(read, is_right=bool, seconds=90):
    """What `read` gives, once it is right."""
    deadline = time.monotonic() + seconds
    while not is_right(found := read()):
        assert time.monotonic() < deadline, found
        time.sleep(0.05)
    return found
