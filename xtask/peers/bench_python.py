"""Times test-then-train from Python on a LIBSVM file, with the rows already in memory.

    python xtask/peers/bench_python.py FILE

Prints a line of JSON for each tool: its rows, its errors and the least of several timings. It needs
driftline, River and scikit-learn.

Every timing starts from a fresh model and covers predicting, learning and counting errors. The
dicts hold the features that are not zero, under text keys, and are the same for River and for
driftline. `array` is a dense NumPy array, and `CSR` has just the file's cells. Both include
checking the input and turning it into rows, which the speed in `driftline compare` leaves out.
"""

import argparse
import gc
import json
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from river import linear_model, optim
from sklearn.datasets import load_svmlight_file

import driftline

Rows = list[tuple[dict[str, float], bool]]


def row_by_row(rows: Rows, model: Any) -> int:
    errors = 0
    for x, y in rows:
        errors += (model.predict_proba_one(x)[True] > 0.5) != y
        model.learn_one(x, y)
    return errors


def at_once(X: Any, y: Any, model: driftline.Classifier) -> int:
    return model.test_then_train(X, y).errors


def rivers_ftrl() -> Any:
    return linear_model.LogisticRegression(optimizer=optim.FTRLProximal())


def timed(build: Callable[[], Any], run: Callable[[Any], int]) -> tuple[float, int]:
    model = build()
    start = time.perf_counter()
    errors = run(model)
    return time.perf_counter() - start, errors


def main() -> None:
    parser = argparse.ArgumentParser(description="Times test-then-train from Python.")
    parser.add_argument("file", help="a LIBSVM file")
    parser.add_argument("--repeats", type=int, default=5, help="timings of each tool")
    arguments = parser.parse_args()

    X, labels = load_svmlight_file(arguments.file, zero_based=True)
    y = labels > 0
    names = [f"x{index}" for index in range(X.shape[1])]
    rows: Rows = [
        ({names[i]: value for i, value in zip(row.indices, row.data.tolist(), strict=True)}, label)
        for row, label in zip(X, y.tolist(), strict=True)
    ]
    forms = {
        "dicts": partial(row_by_row, rows),
        "array": partial(at_once, X.toarray(), y),
        "CSR": partial(at_once, X, y),
    }
    tools = {"River's FTRL": (rivers_ftrl, forms["dicts"])}
    for form, run in forms.items():
        for learner in ("ftrl-adp", "auto-fast"):
            tools[f"{learner}, {form}"] = (partial(driftline.Classifier, learner), run)

    gc.freeze()
    # The tools take turns, so that a busy moment on the machine does not fall on one alone.
    rounds = [[timed(*tool) for tool in tools.values()] for _ in range(arguments.repeats)]
    for tool, timings in zip(tools, zip(*rounds, strict=True), strict=True):
        seconds, errors = min(timings)
        print(json.dumps({"tool": tool, "rows": len(rows), "errors": errors, "seconds": seconds}))


if __name__ == "__main__":
    main()
