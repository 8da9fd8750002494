"""Prints the tables of docs/guides/decisions.md. It needs the Python package and scikit-learn."""

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score

from driftline import Classifier, Stream

Numbers = NDArray[np.float64]

ROWS, SEEDS, POSITIVES = 200_000, (11, 12, 13), 0.02
# The log-odds, but for a constant, from six standard normal columns.
RULES = {
    "band and product": lambda X: 3 * (abs(X[:, 0] - 1) < 0.3) + 1.2 * X[:, 1] * X[:, 2],
    "ring": lambda X: 0.8 * (X[:, 0] ** 2 + X[:, 1] ** 2),
    "corner": lambda X: 5.0 * ((X[:, 0] > 1) & (X[:, 1] < -0.5)),
}


def chances(log_odds: Numbers, share: float) -> Numbers:
    """The chances with these log-odds, shifted so that their mean is `share`."""
    low, high = -20.0, 20.0
    for _ in range(40):
        shift = (low + high) / 2
        found: Numbers = 1 / (1 + np.exp(-log_odds - shift))
        low, high = (shift, high) if found.mean() < share else (low, shift)
    return found


def span(values: list[float], form: str) -> str:
    return f"{min(values):{form}} to {max(values):{form}}"


def costs() -> None:
    print("rule | cost of a miss | above the least: first quarter | whole run | second half")
    for name, rule in RULES.items():
        for cost_fn in (10, 50):
            excess = []
            for seed in SEEDS:
                random = np.random.default_rng(seed)
                X = random.normal(size=(ROWS, 6))
                truth = chances(rule(X), POSITIVES)
                y = random.random(ROWS) < truth
                served = Classifier(cost_fn=cost_fn).test_then_train(X, y).predictions
                ideal = truth > 1 / (1 + cost_fn)
                own, least = ((said & ~y) + cost_fn * (~said & y) for said in (served, ideal))
                parts = slice(ROWS // 4), slice(ROWS), slice(ROWS // 2, ROWS)
                excess.append([own[part].sum() / least[part].sum() - 1 for part in parts])
            print(
                name, cost_fn, *(span(list(own), ".1%") for own in np.transpose(excess)), sep=" | "
            )


def alert_rates() -> None:
    print("alert rate | labels late by | in any 10,000 rows | at a fixed threshold")
    for share, delay in ((0.01, 0), (0.01, 2000), (0.1, 0)):
        held, fixed = [], []
        for seed in SEEDS:
            random = np.random.default_rng(seed)
            X = random.normal(size=(3, 30_000, 6))
            truth = map(
                chances,
                (rule(own) for rule, own in zip(RULES.values(), X, strict=True)),
                (0.02, 0.1, 0.005),
            )
            y = random.random(90_000) < np.concatenate(list(truth))
            run = Classifier(alert_rate=share, delay=delay).test_then_train(X.reshape(-1, 6), y)
            threshold = np.quantile(run.probabilities[20_000:30_000], 1 - share)
            for shares, said in ((held, run.predictions), (fixed, run.probabilities > threshold)):
                so_far = np.cumsum(said)
                windows = (so_far[10_000:] - so_far[:-10_000]) / 10_000
                shares.extend([windows.min(), windows.max()])
        print(f"{share:.0%}", delay, span(held, ".2%"), span(fixed, ".2%"), sep=" | ")


def average_precisions() -> None:
    gaps = []
    for stream in ("sea", "sea-noisy", "hyperplane-noisy"):
        X, y = Stream(stream).to_numpy()
        for learner in ("auto", "ftrl-adp", "ftrl-dp", "pa1", "naive-bayes", "ddm-ht", "majority"):
            run = Classifier(learner).test_then_train(X, y)
            gaps.append(abs(run.pr_auc - average_precision_score(y, run.probabilities)))
    print(f"average precision is at most {max(gaps):.5f} from scikit-learn's in {len(gaps)} runs")


costs()
alert_rates()
average_precisions()
