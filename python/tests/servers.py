"""A `driftline serve` that a test has started, on loopback."""

import http.client
import json
import os
import random
import re
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from driftline import Client

LABELS = {
    "binary": lambda x, town: x > 0 or town == "Ayr",
    "multiclass": lambda x, town: town if x > -1 else "nowhere",
    "regression": lambda x, town: 10 * x + len(town),
}


def made_up_events(task, rows, late=20, prefix=""):
    """Rows, each with its label so many rows later."""
    chance, events, labels = random.Random(prefix), [], []
    for row in range(rows):
        x, town = round(chance.gauss(0, 1), 3), chance.choice(["Ayr", "Köln", "Oslo"])
        events.append({"id": f"{prefix}{row}", "features": {"x": x, "town": town}})
        labels.append({"id": f"{prefix}{row}", "label": LABELS[task](x, town)})
        if row >= late:
            events.append(labels[row - late])
    return events


class Server:
    def __init__(self, program, folder, *flags, token=None, before=None):
        self.command = [program, "serve", "--dir", folder, *flags]
        self.folder, self.token, self.before, self.port = Path(folder), token, before, 0
        self.start()

    def start(self, *flags):
        """Starts it, on the port that it had before if this is a restart."""
        names = {name: text for name, text in os.environ.items() if name != "DRIFTLINE_TOKEN"}
        names |= {"DRIFTLINE_TOKEN": self.token} if self.token else {}
        command = [*(self.before or []), *self.command, *flags, "--port", str(self.port)]
        # A buffer would keep the lines after the greeting from `stop`.
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, bufsize=0, env=names)
        greeting = self.process.stderr.readline().decode()
        found = re.search(r"at http://127\.0\.0\.1:(\d+)", greeting)
        assert found, greeting
        self.port, self.url = int(found[1]), f"http://127.0.0.1:{found[1]}"

    def stop(self, how=signal.SIGTERM):
        """Returns what it has logged."""
        self.process.send_signal(how)
        log = self.process.communicate(timeout=60)[1].decode()
        assert self.process.returncode == (0 if how == signal.SIGTERM else -how), log
        assert "panicked" not in log
        return log

    def kill(self):
        return self.stop(signal.SIGKILL)

    def refusal(self, *flags):
        """What a start that is refused says. It must leave the folder as it was."""
        before, command = self.contents(), [*self.command, *flags, "--port", "0"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=30)
        assert done.returncode == 2, done.stderr
        assert self.contents() == before
        return done.stderr

    def contents(self, part=""):
        files = (file for file in (self.folder / part).rglob("*") if file.is_file())
        return {str(file.relative_to(self.folder / part)): file.read_bytes() for file in files}

    def snapshots(self):
        """The files of all models, by their events, the last first."""
        files = self.folder.glob("snapshots/*/*.snapshot")
        return sorted(files, key=lambda file: -int(file.name.split("-")[0]))

    def client(self, model, **options):
        return Client(model, self.url, token=self.token, **options)

    def request(self, method, path, body=None, **headers):
        """The status and the body, which is parsed if it is JSON."""
        if isinstance(body, dict | list):
            body = json.dumps(body)
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            headers = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            is_json = response.headers["content-type"] == "application/json"
            return response.status, json.loads(response.read()) if is_json else response.read()

    def file(self, model):
        status, contents = self.request("GET", f"/v1/models/{model}/file")
        assert status == 200
        return contents

    def metrics(self, model=None):
        """What Prometheus is told of a model, or of the whole server, by the ends of the names."""
        families = text_string_to_metric_families(self.request("GET", "/metrics")[1].decode())
        return {
            sample.name.removeprefix("driftline_").removeprefix("model_"): sample.value
            for family in families
            for sample in family.samples
            if sample.labels == ({"model": model} if model else {})
        }

    def query(self, sql, *values):
        address = f"file:{self.folder / 'driftline.db'}?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as database:
            return database.execute(sql, values).fetchall()

    def change_database(self, sql):
        with closing(sqlite3.connect(self.folder / "driftline.db")) as database:
            database.executescript(sql)
