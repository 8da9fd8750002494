"""Mature models that each release stores, and the rows that they have learned and go on with.

Run this with a release's package and command to record its folder:

    python stored_cases.py COMMAND releases/COMMIT
"""

import hashlib
import json
import lzma
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import driftline
import driftline.river
import driftline.sklearn

NEXT_ROWS = 3000


def table(stream, learned, *, towns=7, class_weight=None):
    """The rows to learn and the next ones: numbers with holes, a category and a label."""
    X, y = driftline.Stream(stream, seed=4, rows=learned + NEXT_ROWS).to_numpy()
    frame = pd.DataFrame(X.round(3)).add_prefix("x")
    frame.loc[frame.index % 41 == 0, "x0"] = np.nan
    frame["town"] = [f"t{(row * 7919 + 3 * int(yes)) % towns}" for row, yes in enumerate(y)]
    if class_weight:
        frame["weight"] = np.where(y, class_weight, 1) * (1 + frame.index % 3) / 2
    frame["label"] = np.where(y, "yes", "no")
    return frame[:learned], frame[learned:]


WEIGHTED = ["--weight", "weight"]
# Each has its table, and its flags for `driftline run`.
MODELS = {
    "long": (lambda: table("sea-noisy", 37_000), []),
    "long-trees": (lambda: table("band", 20_000), []),
    "wide": (lambda: table("band:features=70", 5000, towns=900), []),
    "weighted": (lambda: table("rare:share=0.1,features=5", 9000, class_weight=9), WEIGHTED),
    "delayed": (lambda: table("sea-noisy", 12_000), ["--delay", "200"]),
    "hashed": (lambda: table("sea-noisy", 9000, towns=5000), ["--hash-bits", "8"]),
    "auto-in-restart": (
        lambda: table("sea-noisy", 21_000),
        ["--learner", "restart:base=auto", "--delay", "30"],
    ),
    "auto-in-scale": (lambda: table("sea-noisy", 9000), ["--scale", "--delay", "5"]),
    "ftrl-in-scale": (
        lambda: table("sea-noisy", 21_000, class_weight=2),
        ["--learner", "ftrl-adp", "--scale", "--delay", "48", *WEIGHTED],
    ),
    "tree-in-restart": (
        lambda: table("sea-noisy", 21_000, towns=40),
        ["--learner", "restart:base=(scale:base=hoeffding-tree),detector=adwin", "--delay", "100"],
    ),
    "ftrl-hashed": (
        lambda: table("sea-noisy", 9000, towns=5000),
        ["--learner", "ftrl-proximal", "--hash-bits", "8"],
    ),
}
PICKLES = {
    "auto": lambda: driftline.Classifier(delay=20, positive="yes", drop=["x2"]),
    "ftrl": lambda: driftline.Classifier("ftrl-adp", l1=0.5, delay=3, hash_bits=6),
    "river": lambda: driftline.river.Classifier("ddm-ht", categorical=["town"]),
    "sklearn": lambda: driftline.sklearn.Classifier("pa1"),
}


def rows_of_pickles():
    return table("sea-noisy", 11_000)


def run(command, frame, *flags):
    """The probabilities that `driftline run` gives the rows."""
    done = subprocess.run(
        [command, "run", "-", "--format", "csv", "--predictions", "-", *flags],
        input=frame.to_csv(index=False),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return [float(line.split(",")[1]) for line in done.stdout.splitlines()[1:]]


def learn(model, frame):
    """The probabilities that a classifier gives the rows."""
    X, y = frame.drop(columns="label"), frame.label
    if isinstance(model, driftline.sklearn.Classifier):
        return model.partial_fit(X, y).predict_proba(X)[:, 1]
    return model.test_then_train(X, y).probabilities


def outcome(probabilities, frame):
    """The weighted log loss, and a digest of every bit."""
    p = np.asarray(probabilities, "<f8")
    losses = -np.log(np.where(frame.label == "yes", p, 1 - p).clip(1e-15))
    loss = np.average(losses, weights=frame.get("weight"))
    return {"log_loss": round(float(loss), 6), "sha256": hashlib.sha256(p.tobytes()).hexdigest()}


def losses(start, stop):
    """Errors whose rate jumps now and then."""
    rows = np.arange(start, stop)
    return (rows * 7919 % 100 < 10 + 50 * (rows // 1100 % 2)).astype(float)


def record(command, folder):
    def keep(name, contents):
        (folder / f"{name}.xz").write_bytes(lzma.compress(contents))

    outcomes = {}
    for name, (rows, flags) in MODELS.items():
        learned, following = rows()
        with tempfile.TemporaryDirectory() as scratch:
            saved = Path(scratch) / "saved.model"
            run(command, learned, *flags, "--save", saved)
            keep(f"{name}.model", saved.read_bytes())
            outcomes[f"{name}.model"] = outcome(run(command, following, "--load", saved), following)

    learned, following = rows_of_pickles()
    for name, make in PICKLES.items():
        model = make()
        learn(model, learned)
        keep(f"{name}.pickle", pickle.dumps(model))
        outcomes[f"{name}.pickle"] = outcome(learn(model, following), following)

    names = [entry.name for entry in driftline.catalog()["detectors"]]
    detectors = [*map(driftline.Detector, names), driftline.river.Detector("ddm")]
    for detector in detectors:
        detector.update_many(losses(0, 3000))
    keep("detectors.pickle", pickle.dumps(detectors))
    outcomes["detectors.pickle"] = [each.update_many(losses(3000, 6000)) for each in detectors]

    keep("stream.pickle", pickle.dumps(driftline.Stream("sea", seed=3, rows=500)))
    lines = (f"  {json.dumps(name)}: {json.dumps(found)}" for name, found in outcomes.items())
    (folder / "outcomes.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record(sys.argv[1], Path(sys.argv[2]))
