import pickle

import pytest
from river import checks, compose, datasets, drift, ensemble, evaluate, metrics, preprocessing

import driftline
import driftline.river

# River's checks leave features out on purpose.
pytestmark = pytest.mark.filterwarnings("ignore:a row lacked")


@pytest.mark.parametrize("arguments", [{}, {"learner": "ftrl-adp", "l1": 0.5}], ids=str)
def test_rivers_own_checks(arguments):
    checks.check_estimator(driftline.river.Classifier(**arguments))


@pytest.mark.parametrize(
    ("kind", "learner"),
    [
        (driftline.river.MultiClassifier, "auto"),
        (driftline.river.MultiClassifier, "ftrl-adp"),
        (driftline.river.Regressor, "auto"),
        (driftline.river.Regressor, "sgd"),
    ],
)
def test_rivers_own_checks_of_the_other_tasks(kind, learner):
    checks.check_estimator(kind(learner))


@pytest.mark.parametrize(
    ("kind", "stream", "metric", "key"),
    [
        (driftline.MultiClassifier, "led", metrics.MacroF1(), "macro_f1"),
        (driftline.Regressor, "friedman", metrics.MAE(), "mae"),
    ],
)
def test_delayed_validation_scores_the_answers_that_were_served(kind, stream, metric, key):
    model, rows = kind(), driftline.Stream(stream, rows=1000)
    evaluate.progressive_val_score(rows, model, metric, delay=10)
    assert metric.get() == pytest.approx(model.report()[key], rel=0.02)


@pytest.mark.parametrize("kind", [driftline.Classifier, driftline.river.Classifier])
def test_progressive_validation_of_a_pipeline_agrees_with_test_then_train(kind):
    rows = [(dict(sorted(x.items())), y) for x, y in datasets.Phishing()]
    pipeline = compose.Discard("https") | kind()
    accuracy, loss = evaluate.progressive_val_score(
        rows, pipeline, metrics.Accuracy() + metrics.LogLoss()
    )
    columns = {name: [x[name] for x, _ in rows] for name in rows[0][0]}
    result = driftline.Classifier(drop="https").test_then_train(columns, [y for _, y in rows])
    assert accuracy.get() == pytest.approx(1 - result.error_rate)
    assert loss.get() == pytest.approx(result.log_loss)


def test_a_clone_has_the_parameters_and_none_of_the_learning():
    model = driftline.river.Classifier("ftrl-adp", drop=["b"], l1=0.5)
    model.learn_one({"a": 1, "b": 2}, True)
    model.save("a.model")
    for source in (model, pickle.loads(pickle.dumps(model)), type(model).load("a.model")):
        clone = source.clone()
        assert (clone.spec, clone.drop, clone.rows_seen) == (model.spec, ["b"], 0)
    assert "l1=2" in model.clone({"l1": 2}).spec


def test_inside_rivers_wrappers():
    learner = preprocessing.StandardScaler() | driftline.river.Classifier("ftrl-proximal")
    detector = driftline.river.Detector("ddm")
    for model in (
        ensemble.BaggingClassifier(learner, n_models=2, seed=1),
        drift.DriftRetrainingClassifier(learner.clone(), detector),
    ):
        accuracy = evaluate.progressive_val_score(datasets.Phishing(), model, metrics.Accuracy())
        assert accuracy.get() > 0.8
