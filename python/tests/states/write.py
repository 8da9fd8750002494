"""Writes a small state folder, for a new version of it: write.py DRIFTLINE FOLDER.

Run it with python/ and python/tests on PYTHONPATH. A folder that has been released never changes.
"""

import json
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

from servers import Server, made_up_events

MODELS = {
    "auto": {"task": "binary", "learner": "auto-fast", "alert_rate": 0.2},
    "binary": {"task": "binary", "learner": "ftrl-adp", "wait": "300ms", "default_label": 0},
    "classes": {"task": "multiclass", "learner": "naive-bayes", "categorical": ["town"]},
    "numbers": {"task": "regression", "learner": "rls", "coverage": 0.8},
}

server, expected = Server(*sys.argv[1:]), {}
for name, settings in MODELS.items():
    model, events = server.client(name), made_up_events(settings["task"], 30, late=3)
    model.create(**settings)
    model.send(events[:20])
    if name == "numbers":
        model.update(max_waiting=100)
    elif name != "classes":
        model.snapshot()
    model.send(events[20:])
    while name == "binary" and model.status()["pending_rows"]:
        time.sleep(0.1)
    (answer,) = server.query("SELECT answer FROM events WHERE model = ? AND number = 1", name)[0]
    expected[name] = (model.status(), events[0], json.loads(answer))
server.kill()
with closing(sqlite3.connect(server.folder / "driftline.db")) as database:
    database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
Path(server.folder, "lock").unlink()
Path(server.folder, "expected.json").write_text(json.dumps(expected) + "\n")
