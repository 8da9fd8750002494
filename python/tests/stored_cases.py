"""What each release stores, and how each stored thing is put to work again.

A case can `store` a file, and `go_on` from it, which returns what it found. `store_release.py`
records both for a release, and `test_releases.py` holds every later version to that record.
"""

import hashlib
import io
import json
import pickle
import subprocess
import tarfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from servers import Server
from stored_tables import losses, order_events, orders, plain_orders, sorted_orders, table

import driftline
import driftline.river
import driftline.sklearn

# Of `inspect --json` and of a served model's status.
FACTS = """learner task rows_seen rows_learned pending_rows delay delay_seconds clock features
    positive_class negative_class classes cost_fp cost_fn target_alert_rate target_coverage"""
SERVED_FACTS = "learner task settings events rows pending_rows clock arrivals label_delays"
# Of `run --json` and of a served model's status.
METRICS = """rows errors error_rate recent_error_rate no_change_error_rate log_loss auc kappa
    macro_f1 confusion mae recent_mae rmse coverage threshold alerts cost drift_rows arrivals"""


def pick(found, keys):
    return {key: found[key] for key in keys.split() if key in found}


def metrics(summary):
    return pick(summary, METRICS) | {
        "changes": [one["row"] for one in summary.get("changes") or []]
    }


def digest(values):
    """Of every bit of some numbers, or of anything else as text."""
    array = np.asarray(values)
    exact = (
        array.astype("<f8").tobytes() if array.dtype.kind == "f" else str(array.tolist()).encode()
    )
    return hashlib.sha256(exact).hexdigest()


def outcome(answers, labels, weights=None):
    """The loss and the digest of a frame with the columns of `--predictions`."""
    labels = np.asarray(labels)
    if "lower" in answers:
        numbers = answers[["prediction", "lower", "upper"]].astype(float)
        found = {"mae": round(float(np.abs(numbers.prediction - labels).mean()), 6)}
        return found | {"sha256": digest(numbers)}
    if "probabilities" in answers:
        by_class = list(answers.probabilities)
        hit = [chances.get(label, 0) for chances, label in zip(by_class, labels, strict=True)]
        numbers = [chance for chances in by_class for _, chance in sorted(chances.items())]
    else:
        numbers = answers.probability.to_numpy(float)
        hit = np.where(labels == "yes", numbers, 1 - numbers)
    log_loss = np.average(-np.log(np.clip(hit, 1e-15, 1)), weights=weights)
    return {"log_loss": round(float(log_loss), 6), "sha256": digest(numbers)}


def archive(folder):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as files:
        files.add(folder)
    return packed.getvalue()


def unpack(contents):
    with tarfile.open(fileobj=io.BytesIO(contents)) as files:
        files.extractall(filter="data")


def read_predictions(path):
    # The parser of pandas may be wrong in the last bit.
    exactly = dict.fromkeys(["probability", "lower", "upper"], lambda text: float(text or "nan"))
    answers = pd.read_csv(path, dtype={"prediction": str, "id": str}, converters=exactly)
    if "probabilities" in answers:
        answers["probabilities"] = answers.probabilities.map(json.loads)
    return answers


def score(answers, frame):
    """The outcome of the answers to the rows of `frame`, whose labels may be separate events."""
    if "id" not in answers:
        return outcome(answers, frame.label, frame.get("weight"))
    return outcome(answers, frame.dropna(subset="label").set_index("id").label[answers.id])


def rows_in(events):
    return events[events.label.isna()]


def repeats(events):
    """An early row, whose label has come, and the last, which is waiting."""
    return rows_in(events).iloc[[300, -1]]


@dataclass
class ModelFile:
    rows: Callable
    flags: str = ""

    def answers(self, command, frame, *arguments):
        """What `run` or `predict` says of each row, and its summary."""
        frame.to_csv("rows.csv", index=False)
        every_class = ["--all-probabilities"] * ("multiclass" in self.flags)
        summary = command.json(*arguments, "rows.csv", "--predictions", "out.csv", *every_class)
        return read_predictions("out.csv"), summary

    def store(self, command):
        self.answers(command, self.rows()[0], "run", *self.flags.split(), "--save", "old.model")
        return Path("old.model").read_bytes()

    def go_on(self, command, contents):
        Path("old.model").write_bytes(contents)
        (learned, following), facts = self.rows(), command.json("inspect", "old.model")
        assert facts["rows_seen"] == len(rows_in(learned) if "--join" in self.flags else learned)
        assert facts["delay"] in (0, facts["pending_rows"])
        answers, summary = self.answers(command, following, "run", "--load", "old.model")
        found = score(answers, following) | {"facts": pick(facts, FACTS)}
        found["exactly"] = {
            "summary": metrics(summary),
            "predictions": digest(answers.prediction),
            "weights": digest([one["weight"] for one in facts["strongest_features"] or []]),
            **pick(facts, "gauges drift_rows threshold"),
        }
        batch = following
        if "--join" in self.flags:
            batch = rows_in(following).drop(columns="label")
            again = self.answers(command, repeats(learned), "run", "--load", "old.model")[0]
            found["repeated"] = again.drop(columns=["row", "time", "label"]).to_dict("records")
        found["batch"] = score(self.answers(command, batch, "predict", "old.model")[0], following)

        first = self.answers(command, following[:9], "run", "--load", "old.model", "--save", "new")
        rest = self.answers(command, following[9:], "run", "--load", "new")
        resaved = score(pd.concat([first[0], rest[0]]), following)
        assert resaved["sha256"] == found["sha256"], "saved again, it goes on differently"
        return found


@dataclass
class Job:
    """A run with `--resume` that was killed after a checkpoint."""

    rows: Callable
    flags: str

    def arguments(self):
        self.rows()[0].to_csv("rows.csv", index=False, lineterminator="\n")
        saving = "--save job/m.model --predictions job/out.csv --checkpoint-every 1000 --resume"
        return ["run", "rows.csv", *saving.split(), *self.flags.split()]

    def store(self, command):
        Path("job").mkdir()
        with subprocess.Popen([command.path, *self.arguments()], stderr=subprocess.DEVNULL) as run:
            while not Path("job/m.model").exists() and run.poll() is None:
                time.sleep(0.0005)
            run.kill()
        assert run.returncode < 0, "it ended before it could be killed"
        return archive("job")

    def go_on(self, command, contents):
        unpack(contents)
        before = command.json("inspect", "job/m.model")
        summary = command.json(*self.arguments())
        after = command.json("inspect", "job/m.model")
        assert 0 < summary["rows"] < after["rows_seen"], "it did not go on from its checkpoint"
        found = score(read_predictions("job/out.csv"), self.rows()[0])
        return found | {"facts": pick(before, FACTS), "at_end": pick(after, FACTS)}


def features_of(frame):
    return frame.drop(columns="label")


def frame_of(model, answers):
    """A model's array of answers under the columns of `--predictions`."""
    if isinstance(model, driftline.Regressor):
        return pd.DataFrame(np.transpose(answers), columns=["prediction", "lower", "upper"])
    if isinstance(model, driftline.MultiClassifier):
        by_class = [dict(zip(model.classes, row, strict=True)) for row in answers.tolist()]
        return pd.DataFrame({"probabilities": by_class})
    return pd.DataFrame({"probability": answers})


@dataclass
class Pickle:
    """An estimator. Of its last `waiting` rows, half wait under an id, and half as River's do."""

    make: Callable
    rows: Callable
    waiting: int = 0

    def held(self):
        learned = self.rows()[0]
        rows = learned[len(learned) - self.waiting :]
        ids = [f"o{number}" if number % 2 else None for number in rows.index]
        return list(zip(ids, features_of(rows).to_dict("records"), rows.label, strict=True))

    def store(self, command):
        model, learned = self.make(), self.rows()[0]
        self.learn(model, learned[: len(learned) - self.waiting])
        for id, row, _ in self.held():
            model.predict(row, id) if id else model.predict_one(row)
        return pickle.dumps(model)

    def learn(self, model, frame):
        X, y = features_of(frame), frame.label
        if not hasattr(model, "partial_fit"):
            result = model.test_then_train(X, y)
            if isinstance(model, driftline.Regressor):
                return frame_of(model, [result.predictions, result.lower, result.upper])
            return frame_of(model, result.probabilities)
        return self.batch(model.partial_fit(X, y), frame)

    def batch(self, model, frame):
        core, X = getattr(model, "model_", model), features_of(frame)
        if core is not model and isinstance(core, driftline.Classifier):
            return frame_of(core, model.predict_proba(X)[:, 1])
        is_regressor = isinstance(core, driftline.Regressor)
        return frame_of(core, core.forecasts(X) if is_regressor else core.probabilities(X))

    def go_on(self, command, contents):
        model, following = pickle.loads(contents), self.rows()[1]
        assert repr(model) == repr(self.make())
        core = getattr(model, "model_", model)
        facts = {key: getattr(core, key) for key in ("rows_seen", "rows_learned", "pending_rows")}
        found = {"facts": facts | {"learner": core.spec}}
        found["batch"] = score(self.batch(model, following), following)
        found["repeated"] = [model.predict(row, id) for id, row, _ in self.held()[:6] if id]

        def finish(model):
            for id, row, label in self.held():
                if id:
                    assert model.label(id, label) == "learned"
                else:
                    model.learn_one(row, label)
            return score(self.learn(model, following), following)

        again = pickle.loads(pickle.dumps(model))
        went_on = finish(model)
        assert finish(again) == went_on, "pickled again, it goes on differently"
        return found | went_on


class Detectors:
    def store(self, command):
        names = [entry.name for entry in driftline.catalog()["detectors"]]
        detectors = [*map(driftline.Detector, names), driftline.river.Detector("ddm")]
        for detector in detectors:
            detector.update_many(losses(0, 3000))
        return pickle.dumps(detectors)

    def go_on(self, command, contents):
        return [each.update_many(losses(3000, 6000)) for each in pickle.loads(contents)]


class Stream:
    def store(self, command):
        return pickle.dumps(driftline.Stream("sea", seed=3, rows=500))

    def go_on(self, command, contents):
        assert list(pickle.loads(contents)) == list(driftline.Stream("sea", seed=3, rows=500))


def as_events(frame):
    def event(row):
        head = {key: row.pop(key) for key in ("id", "time")}
        label = row.pop("label")
        features = {name: None if pd.isna(value) else value for name, value in row.items()}
        return head | ({"features": features} if pd.isna(label) else {"label": label})

    return [event(row) for row in frame.to_dict("records")]


@dataclass
class StateFolder:
    """Of a server that was killed with events after each model's newest snapshot."""

    # By name: the settings, the number of orders, and a change that is made half way.
    models: dict

    def events(self, name):
        settings, rows, _ = self.models[name]
        return order_events(settings["task"], rows)

    def store(self, command):
        server = Server(command.path, "state", "--keep-events", "100")
        server.client("deleted").create()
        for name, (settings, _, change) in self.models.items():
            model, events = server.client(name), as_events(self.events(name)[0])
            model.create(**settings)
            model.send(events[:-600])
            model.update(**change) if change else model.snapshot()
            model.send(events[-600:-300])
            model.snapshot()
            model.send(events[-300:-150])
        server.client("deleted").delete()
        for name in self.models:
            server.client(name).send(as_events(self.events(name)[0][-150:]))
        server.kill()
        return archive("state")

    def go_on(self, command, contents, restarts=False):
        unpack(contents)
        server, found = Server(command.path, "state"), {}
        try:
            for status in server.request("GET", "/v1/models")[1]:
                found[status["name"]] = self.open(server, status["name"])
            if restarts:
                server.stop()
                server.start()
            for name, model in found.items():
                following = self.events(name)[1]
                answers = server.client(name).send(as_events(following))
                model |= score(pd.DataFrame(a for a in answers if "prediction" in a), following)
                model["at_end"] = pick(server.client(name).status(), SERVED_FACTS)
        finally:
            log = server.stop()
        assert not log, log
        Path("state").rename("restarted" if restarts else "unbroken")
        if not restarts:
            assert self.go_on(command, contents, True) == found, "a restart changes what it says"
        return found

    def open(self, server, name):
        model, (learned, following) = server.client(name, patience=0), self.events(name)
        status = model.status()
        found = {"facts": pick(status, SERVED_FACTS), "exactly": metrics(status)}
        rows = rows_in(following)[:300]
        answers = model.send(event | {"id": None} for event in as_events(rows))
        found["batch"] = score(pd.DataFrame(answers).assign(id=rows.id.to_numpy()), following)
        # The row that waits was answered before the newest snapshot, so that no replay changes it.
        before = rows_in(learned[:-300])
        waiting = before[before.id.isin(following.id)][-1:]
        found["repeated"] = model.send(as_events(pd.concat([before[300:301], waiting])))
        return found


WEIGHTED = "--weight weight"
COLUMNS = "--label label --id id --time time --text note"
JOINED, DATED = f"{COLUMNS} --join --drop signup", f"{COLUMNS} --label-time known --calendar signup"
PLAIN = "--text note --delay 25"
SERVED = {"text": ["note"], "drop": ["signup"]}


def of_task(task, table, rows, flags, **options):
    return ModelFile(partial(table, task, rows, **options), f"--task {task} {flags}")


binary, multiclass = partial(of_task, "binary"), partial(of_task, "multiclass")
regression = partial(of_task, "regression")
sea = partial(table, "sea-noisy")


def estimator(kind, task, *learner, rows=400, waiting=20, **options):
    make = partial(kind, *learner, text=["note"], **options)
    return Pickle(make, partial(plain_orders, task, rows), waiting)


# Only release 4cf493e has stored these, which are large.
RETIRED = {
    "long.model": ModelFile(partial(sea, 37_000)),
    "long-trees.model": ModelFile(partial(table, "band", 20_000)),
    "wide.model": ModelFile(partial(table, "band:features=70", 5000, towns=900)),
    "weighted.model": ModelFile(
        partial(table, "rare:share=0.1,features=5", 9000, class_weight=9), WEIGHTED
    ),
    "delayed.model": ModelFile(partial(sea, 12_000), "--delay 200"),
    "hashed.model": ModelFile(partial(sea, 9000, towns=5000), "--hash-bits 8"),
    "auto-in-restart.model": ModelFile(
        partial(sea, 21_000), "--learner restart:base=auto --delay 30"
    ),
    "auto-in-scale.model": ModelFile(partial(sea, 9000), "--scale --delay 5"),
    "auto.pickle": Pickle(
        partial(driftline.Classifier, delay=20, positive="yes", drop=["x2"]), partial(sea, 11_000)
    ),
}
CASES = {
    # The counts of rows of these four were chosen to fall within a fit of the boosted trees.
    "binary.model": binary(order_events, 4820, f"{JOINED} --alert-rate 20% --changes"),
    "binary-censored.model": binary(orders, 4080, DATED, yes_sooner=True),
    "multiclass.model": multiclass(order_events, 4540, f"{JOINED} --wait 30d"),
    "regression.model": regression(orders, 4900, f"{DATED} --coverage 0.8"),
    "binary-sorted.model": binary(sorted_orders, 600, "--text note"),
    "multiclass-sorted.model": multiclass(sorted_orders, 600, "--text note"),
    "binary-weighted-hashed.model": ModelFile(
        partial(sea, 700, towns=500, class_weight=3), f"{WEIGHTED} --hash-bits 8 --delay 9"
    ),
    "binary-fast.model": binary(order_events, 1000, f"{JOINED} --learner auto-fast --cost-fn 3"),
    "multiclass-fast.model": multiclass(orders, 1000, f"{DATED} --learner auto-fast"),
    "regression-fast.model": regression(order_events, 1000, f"{JOINED} --learner auto-fast"),
    "binary-restart-scale.model": binary(
        plain_orders, 500, f"{PLAIN} --learner restart:base=(scale:base=auto)"
    ),
    "multiclass-restart.model": multiclass(
        plain_orders, 500, f"{PLAIN} --learner restart:base=auto"
    ),
    "regression-restart.model": regression(
        plain_orders, 500, f"{PLAIN} --learner restart:base=auto"
    ),
    "one-vs-rest.model": multiclass(plain_orders, 200, f"{PLAIN} --learner one-vs-rest:base=auto"),
    "ftrl-in-scale.model": ModelFile(
        partial(sea, 21_000, class_weight=2), f"--learner ftrl-adp --scale --delay 48 {WEIGHTED}"
    ),
    "tree-in-restart.model": ModelFile(
        partial(sea, 21_000, towns=40),
        "--learner restart:base=(scale:base=hoeffding-tree),detector=adwin --delay 100",
    ),
    "ftrl-hashed.model": ModelFile(
        partial(sea, 9000, towns=5000), "--learner ftrl-proximal --hash-bits 8"
    ),
    "binary-bayes.model": binary(
        order_events, 1000, f"{JOINED} --learner naive-bayes --wait 1d --default-label no"
    ),
    "multiclass-tree.model": multiclass(order_events, 3000, f"{JOINED} --learner ddm-ht"),
    "multiclass-ftrl.model": multiclass(orders, 1000, f"{DATED} --learner ftrl-proximal"),
    "regression-rls.model": regression(order_events, 1000, f"{JOINED} --learner rls --changes"),
    "regression-knn.model": regression(
        orders, 1000, f"{COLUMNS} --drop known,signup --delay 6h --learner knn:size=100"
    ),
    "binary.job": Job(partial(orders, "binary", 2500), DATED),
    "regression.job": Job(
        partial(orders, "regression", 9000), f"{DATED} --learner rls --coverage 0.8"
    ),
    "binary.pickle": estimator(driftline.Classifier, "binary", alert_rate=0.3),
    "multiclass.pickle": estimator(driftline.MultiClassifier, "multiclass"),
    "regression.pickle": estimator(driftline.Regressor, "regression", coverage=0.8),
    "ftrl.pickle": Pickle(
        partial(driftline.Classifier, "ftrl-adp", l1=0.5, delay=3, hash_bits=6),
        partial(sea, 11_000),
    ),
    "river.pickle": Pickle(
        partial(driftline.river.Classifier, "ddm-ht", categorical=["town"]), partial(sea, 11_000)
    ),
    "river-binary.pickle": estimator(driftline.river.Classifier, "binary", "ftrl-proximal"),
    "river-multiclass.pickle": estimator(
        driftline.river.MultiClassifier, "multiclass", "naive-bayes"
    ),
    "river-regression.pickle": estimator(driftline.river.Regressor, "regression", "rls"),
    "sklearn.pickle": Pickle(partial(driftline.sklearn.Classifier, "pa1"), partial(sea, 11_000)),
    "sklearn-multiclass.pickle": estimator(
        driftline.sklearn.MultiClassifier, "multiclass", "hoeffding-tree", waiting=0, delay=7
    ),
    "sklearn-regression.pickle": estimator(
        driftline.sklearn.Regressor, "regression", "auto-fast", waiting=0, delay=7
    ),
    "detectors.pickle": Detectors(),
    "stream.pickle": Stream(),
    "server.state": StateFolder(
        {
            "binary": ({"task": "binary", "alert_rate": 0.2, **SERVED}, 2175, None),
            "classes": ({"task": "multiclass", "wait": "30d", **SERVED}, 2250, None),
            "numbers": ({"task": "regression", "coverage": 0.8, **SERVED}, 1750, None),
            "patched": (
                {"task": "binary", "learner": "ftrl-adp", **SERVED},
                600,
                {"threshold": 0.4},
            ),
        }
    ),
}
