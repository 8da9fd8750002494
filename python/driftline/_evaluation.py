"""What a test-then-train call measured."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, kw_only=True, eq=False)
class _StreamCounts:
    rows: int
    """Labelled rows."""
    unlabelled_rows: int
    drifts: int
    drift_rows: list[int] = field(repr=False)
    """The rows of the latest 1,000 drifts, counted from 1."""
    drift_times: list[str | None] = field(repr=False, default_factory=list)
    """Their times, where there was a clock."""
    arrivals: dict[str, int] = field(repr=False, default_factory=dict)
    """Counts of what did not come as expected, such as `repeated_rows` or `unmatched_labels`."""


@dataclass(frozen=True, kw_only=True, eq=False)
class _ClassificationScores(_StreamCounts):
    probabilities: NDArray[np.float64] = field(repr=False)
    errors: int
    """Wrong predictions, where the prediction is the likeliest class."""
    error_rate: float | None
    recent_error_rate: float | None
    """Over the last 1,000 labelled rows."""
    no_change_error_rate: float | None
    """The baseline that repeats the last label."""
    majority_error_rate: float | None
    """The baseline that gives the most common label so far."""
    log_loss: float | None
    kappa: float | None
    temporal_kappa: float | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Evaluation(_ClassificationScores):
    """The probability given to each row before it was learned, and the scores of those.

    The scores have the names and meanings of `driftline run --json`, and cover this call's rows.
    One that is undefined, such as the AUC of a single class, is None.
    """

    predictions: NDArray[np.bool_] = field(repr=False, default_factory=lambda: np.empty(0, bool))
    """Whether each row was predicted positive. `precision` and the scores after it are of these."""
    positives: int
    auc: float | None
    pr_auc: float | None
    precision: float | None
    recall: float | None
    alert_rate: float | None = None
    """The share of positive predictions."""
    cost: float | None = None
    """The total cost of the wrong ones, if the model has costs."""


class ClassScores(NamedTuple):
    """How a model did on one class."""

    rows: int
    precision: float | None
    recall: float | None


@dataclass(frozen=True, kw_only=True, eq=False)
class MultiEvaluation(_ClassificationScores):
    """A multiclass `Evaluation`. `probabilities` has a column for each of `classes`."""

    predictions: NDArray[np.object_] = field(repr=False)
    """The likeliest class of each row; None before any had been learned."""
    classes: list[Any] = field(repr=False)
    macro_f1: float | None
    by_class: dict[Any, ClassScores] = field(repr=False)
    confusion: dict[tuple[Any, Any], int] = field(repr=False)
    """The confusion matrix: the number of rows with each label and prediction."""


@dataclass(frozen=True, kw_only=True, eq=False)
class RegressionEvaluation(_StreamCounts):
    """An `Evaluation` for regression, with each row's prediction and prediction interval."""

    predictions: NDArray[np.float64] = field(repr=False)
    lower: NDArray[np.float64] = field(repr=False)
    upper: NDArray[np.float64] = field(repr=False)
    quantiles: dict[float, NDArray[np.float64]] = field(repr=False, default_factory=dict)
    """By each level of the model's `quantiles`."""
    mae: float | None
    recent_mae: float | None
    """Over the last 1,000 labelled rows."""
    no_change_mae: float | None
    """The baseline that repeats the last label."""
    mean_mae: float | None
    """The baseline that gives the mean of the labels so far."""
    rmse: float | None
    r2: float | None
    coverage: float | None
    """The share of labels within their intervals."""
    interval_width: float | None
    pinball_loss: float | None = None
    """Of those quantiles, or else of the median and the ends of the interval."""
    median_prediction_mae: float | None = None


def _summary(text: str) -> dict[str, Any]:
    summary, arrivals = json.loads(text)
    return {**summary, "arrivals": arrivals}


def _stream_counts(summary: dict[str, Any]) -> dict[str, Any]:
    rows, times = summary["drifts"]["rows"], summary["drifts"].get("times", [])
    return {
        "rows": summary["rows"],
        "unlabelled_rows": summary["unlabelled_rows"],
        "drifts": summary["drifts"]["count"],
        "arrivals": summary["arrivals"],
        "drift_rows": rows,
        "drift_times": [None] * (len(rows) - len(times)) + times,
    }


def _classification_scores(summary: dict[str, Any]) -> dict[str, Any]:
    own = ("errors", "error_rate", "recent_error_rate", "kappa", "temporal_kappa")
    return {
        **_stream_counts(summary),
        **{key: summary["model"][key] for key in own},
        "log_loss": summary["log_loss"],
        "no_change_error_rate": summary["no_change"]["error_rate"],
        "majority_error_rate": summary["majority"]["error_rate"],
    }


def evaluation(answers: NDArray[np.float64], summary_json: str) -> Evaluation:
    """The evaluation that the core's summary describes."""
    summary = _summary(summary_json)
    decisions = summary["decisions"]
    costs, wrong = (decisions["policy"] or {}).get("costs"), decisions["outcomes"]
    return Evaluation(
        probabilities=answers[:, 0].copy(),
        predictions=answers[:, 1].astype(np.bool_),
        alert_rate=decisions["alerts"] / decisions["rows"] if decisions["rows"] else None,
        cost=costs and sum(cost * wrong[f"{kind}s"] for kind, cost in costs.items()),
        **_classification_scores(summary),
        **{key: summary[key] for key in ("positives", "auc", "pr_auc")},
        **{key: summary["model"][key] for key in ("precision", "recall")},
    )


def multi_evaluation(
    probabilities: NDArray[np.float64],
    predictions: NDArray[np.object_],
    classes: list[Any],
    summary_json: str,
) -> MultiEvaluation:
    """The same for multiclass."""
    summary = _summary(summary_json)
    own = summary["multiclass"]
    return MultiEvaluation(
        probabilities=probabilities,
        predictions=predictions,
        classes=classes,
        macro_f1=own["model"]["macro_f1"],
        by_class={classes[one.pop("class")]: ClassScores(**one) for one in own["classes"]},
        confusion={(classes[label], classes[said]): rows for label, said, rows in own["confusion"]},
        **_classification_scores(summary),
    )


def regression_evaluation(
    forecasts: NDArray[np.float64], levels: list[float], summary_json: str
) -> RegressionEvaluation:
    """The same for regression."""
    summary = _summary(summary_json)
    own, (predictions, lower, upper, *quantiles) = summary["regression"], forecasts.T.copy()
    return RegressionEvaluation(
        predictions=predictions,
        lower=lower,
        upper=upper,
        quantiles=dict(zip(levels, quantiles, strict=True)),
        pinball_loss=own["pinball_loss"],
        median_prediction_mae=own["median_prediction_mae"],
        no_change_mae=own["no_change"]["mae"],
        mean_mae=own["mean"]["mae"],
        coverage=own["coverage"],
        interval_width=own["width"],
        **_stream_counts(summary),
        **{key: own["model"][key] for key in ("mae", "recent_mae", "rmse", "r2")},
    )
