"""The generated rows that the kept models have learned, and those that they go on with.

Models of every release have learned these, so no value here may ever change.
"""

from functools import cache

import numpy as np
import pandas as pd

import driftline

TOWNS = np.array(["Ayr", "Köln", "Oslo", "Porto", "Riga", "Split", "Turku", "Vigo", "York"])
WORDS = np.array(["late", "gift", "broken", "thanks", "again", "urgent", "small", "blue", "box"])
CLASSES = np.array(["post", "van", "locker", "007", "air"])


def table(stream, learned, *, towns=7, class_weight=None):
    """The rows to learn and the next ones: numbers with holes, a category and a binary label."""
    X, y = driftline.Stream(stream, seed=4, rows=learned + 3000).to_numpy()
    frame = pd.DataFrame(X.round(3)).add_prefix("x")
    frame.loc[frame.index % 41 == 0, "x0"] = np.nan
    frame["town"] = [f"t{(row * 7919 + 3 * int(yes)) % towns}" for row, yes in enumerate(y)]
    if class_weight:
        frame["weight"] = np.where(y, class_weight, 1) * (1 + frame.index % 3) / 2
    frame["label"] = np.where(y, "yes", "no")
    return frame[:learned], frame[learned:]


@cache
def _orders(task, yes_sooner):
    # NumPy keeps the stream of `RandomState` fixed, and not that of its newer generators.
    random, rows = np.random.RandomState(7), 16_000
    row, (a, b, c, noise, wait) = np.arange(rows), random.random_sample((5, rows))
    town, words = random.randint(9, size=rows), random.randint(9, size=(rows, 3))
    minutes, age = 10 * row, random.randint(700, size=rows)
    # Interactions, so that the trees earn their keep; a season; and a rule that changes once.
    score = 2.0 * ((a > 0.5) ^ (b > 0.4)) + (town % 3 == 0) * 2 * c + (words[:, 0] == 2)
    score += 0.7 * (minutes // 60 % 24 < 7) + np.where(row < 2500, a, -a) + 2 * noise
    labels = {
        "binary": np.where(score > 2.9, "yes", "no"),
        "multiclass": CLASSES[score.clip(0.5, 4.5).astype(int)],
        "regression": (40 + 25 * score).round(2),
    }[task]
    waits = (1 + wait * np.where(yes_sooner & (score > 2.9), 300, 2400)).astype(int)

    def written(minutes, unit="m"):
        return np.datetime_as_string(np.datetime64("2025-01-01T00:00") + minutes, unit)

    columns = {
        "id": [f"o{number}" for number in row],
        "time": written(minutes),
        "amount": (200 * a).round(1),
        "visits": (20 * b).astype(int),
        "rating": np.where(row % 37 == 0, np.nan, (5 * c).round(1)),
        "town": TOWNS[town],
        "signup": written(-1440 * age, "D"),
        "note": [" ".join(three) for three in WORDS[words]],
        "known": written(minutes + waits),
        "label": labels,
    }
    return pd.DataFrame(columns)


def orders(task, learned, *, yes_sooner=False):
    """The same for any task, with ids, a clock, a date, text, and the time of each label."""
    frame = _orders(task, yes_sooner)
    return frame[:learned], frame[learned : learned + 2000]


def plain_orders(task, learned):
    """Orders that say nothing of time."""
    return [part.drop(columns=["id", "time", "known", "signup"]) for part in orders(task, learned)]


def sorted_orders(task, learned):
    """Orders of which those to learn are sorted by their labels."""
    first, following = plain_orders(task, learned)
    return first.sort_values("label", kind="stable"), following


def order_events(task, learned, **options):
    """Orders with each label as an event of its own. The next ones begin with rows waiting."""
    first, following = orders(task, learned, **options)
    rows = pd.concat([first, following])
    labels = rows[["id", "known", "label"]].rename(columns={"known": "time"})
    events = pd.concat([rows.drop(columns=["known", "label"]), labels], ignore_index=True)
    events = events.sort_values("time", kind="stable")
    is_next = events.time >= following.time.iloc[0]
    return events[~is_next], events[is_next]


def losses(start, stop):
    """Errors whose rate jumps now and then."""
    rows = np.arange(start, stop)
    return (rows * 7919 % 100 < 10 + 50 * (rows // 1100 % 2)).astype(float)
