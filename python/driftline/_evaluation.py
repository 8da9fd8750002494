"""What a test-then-train call measured."""

import json
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, kw_only=True, eq=False)
class Evaluation:
    """The probability given to each row before it was learned, and the scores of those.

    The scores have the names and meanings of `driftline run --json`, and cover this call's rows.
    One that is undefined, such as the AUC of a single class, is None.
    """

    probabilities: NDArray[np.float64] = field(repr=False)
    rows: int
    """Labelled rows."""
    unlabelled_rows: int
    positives: int
    errors: int
    """Wrong answers, where a probability above 0.5 is a yes."""
    error_rate: float | None
    recent_error_rate: float | None
    """Over the last 1,000 labelled rows."""
    no_change_error_rate: float | None
    """That of repeating the last label."""
    majority_error_rate: float | None
    """That of giving the commonest label so far."""
    log_loss: float | None
    auc: float | None
    pr_auc: float | None
    precision: float | None
    recall: float | None
    kappa: float | None
    temporal_kappa: float | None
    drifts: int
    drift_rows: list[int] = field(repr=False)
    """The rows of the latest 1,000 drifts, counted from 1."""
    drift_times: list[str | None] = field(repr=False, default_factory=list)
    """Their times, where there was a clock."""


def evaluation(probabilities: NDArray[np.float64], summary_json: str) -> Evaluation:
    """The evaluation that the core's summary describes."""
    summary = json.loads(summary_json)
    overall = ("rows", "unlabelled_rows", "positives", "log_loss", "auc", "pr_auc")
    rates = ("error_rate", "recent_error_rate", "precision", "recall", "kappa", "temporal_kappa")
    drift_rows, times = summary["drifts"]["rows"], summary["drifts"].get("times", [])
    return Evaluation(
        probabilities=probabilities,
        errors=summary["model"]["errors"],
        no_change_error_rate=summary["no_change"]["error_rate"],
        majority_error_rate=summary["majority"]["error_rate"],
        drifts=summary["drifts"]["count"],
        drift_rows=drift_rows,
        drift_times=[None] * (len(drift_rows) - len(times)) + times,
        **{key: summary[key] for key in overall},
        **{key: summary["model"][key] for key in rates},
    )
