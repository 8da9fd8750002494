"""Every mishap in one day, with kills, retrying clients and a cap on memory."""

import datetime
import json
import math
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

import pytest

import driftline

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap is set by prlimit")

CAP = 2 * 2**30
ROWS, LATE, BATCH = 16_000, 200, 100
SETTINGS = {"wait": "1d", "default_label": "no"}


def orders(chance):
    """Batches of a backfill, in which each row has a session of its own."""
    events, labels = [], []
    for row in range(ROWS):
        amount, town = chance.gauss(100, 30), chance.randrange(30)
        odds = math.exp((amount - 100) / 15 + town % 3 - 2)
        features = {"amount": amount, "town": f"t{town}", "session": f"s{row}"}
        labels.append("yes" if chance.random() < odds / (1 + odds) else "no")
        events.append({"id": row, "time": 1.7e9 + 10 * row, "features": features})
        if row >= LATE:
            events.append({"id": row - LATE, "time": 1.7e9 + 10 * row, "label": labels[row - LATE]})
    return [events[start : start + BATCH] for start in range(0, len(events), BATCH)], labels


def late_loss(answers, labels):
    served = {it["id"]: it["probability"] for it in answers if "probability" in it}
    rows = range(3 * ROWS // 4, ROWS)
    return fmean(-math.log(abs(served[row] - (labels[row] == "no"))) for row in rows)


def now():
    time.sleep(0.002)
    return datetime.datetime.now(datetime.UTC)


def refused(status, mishap, *arguments):
    with pytest.raises(driftline.ServerError, match=f"^{status}"):
        mishap(*arguments)


def flood(server, chance):
    """Wide rows that get no label, until they have filled the budget."""
    wide = server.client("wide")
    wide.create(learner="ftrl-adp", changes=False)
    features = json.dumps({f"v{at}": chance.randint(1, 999) / 8 for at in range(384)})
    for batch in range(60):
        rows = (f'{{"id": "{batch}-{at}", "features": {features}}}' for at in range(1000))
        wide._exchange("POST", "/predict", f"[{','.join(rows)}]".encode())


def test_a_bad_day_ends_as_a_quiet_one_would(serve):
    chance = random.Random(7)
    server = serve(before=["prlimit", f"--as={CAP}"])
    batches, labels = orders(chance)
    shop, inverse = server.client("shop"), server.client("inverse")
    inverse.create(positive="no")
    inverse.learn({"amount": 1}, "no")
    inverse.download("inverse.model")
    shop.create(**SETTINGS)
    server.client("next").create(shadow_of="shop", learner="auto-fast")
    refused(400, shop.learn, {"amount": 1}, "yse")

    row = {"amount": 90, "town": "t1", "session": "s"}
    mishaps = [
        lambda: shop.predict(row, "future", "2052-01-01"),
        lambda: shop.label("nobody", "yes", "2052-01-01"),
        lambda: shop.predict(row, "timeless"),
        lambda: shop.predict({"Amount": 90, "town": "t1", "session": "s"}),
        lambda: refused(400, shop.predict, row | {"amount": "ninety"}),
        lambda: (shop.update(threshold=0.3), shop.create(**SETTINGS)),
        lambda: refused(409, shop.upload, "inverse.model"),
    ]
    mishap_at = dict(zip(chance.sample(range(20, 200), len(mishaps)), mishaps, strict=True))
    flipped, kills = range(90, 120), set(chance.sample(range(len(batches)), 6))
    answers, restarting = [], threading.Lock()

    def restart(delay):
        with restarting:
            time.sleep(delay)
            assert server.process.poll() is None
            server.kill()
            server.start()

    with ThreadPoolExecutor(8) as pool:
        tasks = [pool.submit(flood, server, random.Random(1))]
        for number, batch in enumerate(batches):
            if number in kills:
                tasks.append(pool.submit(restart, chance.random() / 50))
            if number in mishap_at:
                with restarting:
                    mishap_at[number]()
            if number == flipped.start:
                since = now()
            if number in flipped:
                flip = {"yes": "no", "no": "yes"}
                batch = [it | {"label": flip[it["label"]]} if "label" in it else it for it in batch]
            if number == flipped.stop:
                until = now()
            if number == flipped.stop + 30:
                with restarting:
                    shop.rebuild("labels", since, until)
                shop.send(it for at in flipped for it in batches[at] if "label" in it)
            answers += shop.send(batch)
            if chance.random() < 0.05:
                shop.send(batch)
        for task in tasks:
            task.result()
    server.client("wide").download("wide.model")
    wide = server.client("wide").status()
    server.client("wide").upload("wide.model")
    restart(0)

    status = shop.status()
    assert wide["pending_rows"] + wide["arrivals"]["evicted_rows"] == 60_000
    assert 0.8 * CAP / 16 < wide["waiting_bytes"] < CAP / 16
    assert status["arrivals"]["evicted_rows"] == 0
    assert status["rows"] - status["arrivals"]["defaulted_rows"] == ROWS - LATE
    query = "SELECT id, answer FROM events WHERE model = 'shop' AND kind = 'predict'"
    logged = {(id, json.loads(answer)["probability"]) for id, answer in server.query(query)}
    assert {(str(it["id"]), it["probability"]) for it in answers if "probability" in it} <= logged
    assert server.client("next").status()["comparison"]["missed_events"] == 0

    quiet = server.client("quiet")
    quiet.create(**SETTINGS)
    expected = late_loss([it for batch in batches for it in quiet.send(batch)], labels)
    assert late_loss(answers, labels) < 1.02 * expected
