"""Learn yes/no predictions from data streams whose rules change.

>>> import driftline
>>> model = driftline.Classifier()
>>> for x, y in driftline.Stream("sea", rows=1000):
...     probability = model.predict_proba_one(x)[True]
...     model.learn_one(x, y)
>>> model.rows_learned
1000

`driftline.river` and `driftline.sklearn` have the same learners as estimators of those libraries.
"""

from driftline._catalog import Entry, Parameter, catalog
from driftline._classifier import Classifier
from driftline._core import VERSION
from driftline._detector import Detector
from driftline._evaluation import Evaluation
from driftline._experiment import Results, run_experiment
from driftline._report import Report
from driftline._stream import ChangePoint, Stream

__version__ = VERSION
__all__ = [
    "ChangePoint",
    "Classifier",
    "Detector",
    "Entry",
    "Evaluation",
    "Parameter",
    "Report",
    "Results",
    "Stream",
    "catalog",
    "run_experiment",
]

# Pickles record a class's module, and must outlive a move between private ones.
for _name in __all__:
    globals()[_name].__module__ = __name__
