"""Online classification and regression for data streams with concept drift.

>>> import driftline
>>> model = driftline.Classifier()
>>> for x, y in driftline.Stream("sea", rows=1000):
...     probability = model.predict_proba_one(x)[True]
...     model.learn_one(x, y)
>>> model.rows_learned
1000

`Classifier` is for binary classification, `MultiClassifier` for multiclass, and `Regressor` for
regression with intervals and quantiles. `Forecaster` forecasts many time series several periods
ahead. `Client` calls a model on a `driftline serve`.
`driftline.river` and `driftline.sklearn` have the same learners as estimators of those libraries,
and `driftline.spark` gives each key of a Spark DataFrame a model of its own.
"""

from driftline._catalog import Entry, Parameter, catalog
from driftline._classifier import Classifier, Decision
from driftline._client import Client, ServerError
from driftline._core import VERSION
from driftline._detector import Detector
from driftline._evaluation import ClassScores, Evaluation, MultiEvaluation, RegressionEvaluation
from driftline._experiment import Results, run_experiment
from driftline._explaining import Change, ColumnChange, Explanation
from driftline._forecaster import Forecaster
from driftline._multi_classifier import MultiClassifier
from driftline._regressor import Forecast, Forecasts, Regressor
from driftline._report import Report
from driftline._stream import ChangePoint, Stream

__version__ = VERSION
__all__ = [
    "Change",
    "ChangePoint",
    "ClassScores",
    "Classifier",
    "Client",
    "ColumnChange",
    "Decision",
    "Detector",
    "Entry",
    "Evaluation",
    "Explanation",
    "Forecast",
    "Forecaster",
    "Forecasts",
    "MultiClassifier",
    "MultiEvaluation",
    "Parameter",
    "RegressionEvaluation",
    "Regressor",
    "Report",
    "Results",
    "ServerError",
    "Stream",
    "catalog",
    "run_experiment",
]

# Pickles record a class's module, and must outlive a move between private ones.
for _name in __all__:
    globals()[_name].__module__ = __name__
