import ast
import copy
import datetime
import decimal
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import driftline
from driftline import Classifier, Detector, Stream, _core


@pytest.fixture
def sea():
    return Stream("sea", rows=500).to_numpy()


def probabilities(X, y, **options):
    return Classifier(**options).test_then_train(X, y).probabilities.tolist()


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        lambda X: X.repeat(2, axis=1)[:, ::2],
        lambda X: X.astype(">f8"),
        lambda X: X.astype(np.float32),
        lambda X: X.astype(np.int8),
        lambda X: X.astype(object),
        lambda X: X.tolist(),
        pd.DataFrame,
        sparse.csr_matrix,
        sparse.csc_array,
        sparse.coo_array,
    ],
)
@pytest.mark.parametrize("options", [{}, {"drop": [1]}, {"hash_bits": 8}], ids=str)
def test_the_form_of_an_array_makes_no_difference(sea, form, options):
    X, y = sea[0].round(), sea[1]
    assert probabilities(form(X), y, **options) == probabilities(X, y, **options)


def test_a_code_of_zero_is_a_category(sea):
    X, y = sea[0] // 4, sea[1]
    expected = probabilities({"0": X[:, 0].astype(str), "1": X[:, 1], "2": X[:, 2]}, y)
    assert probabilities(X, y, categorical=[0]) == expected
    assert probabilities(X.astype(int), y, categorical=[0]) == expected


def test_repeated_cells_of_a_sparse_matrix_are_summed():
    X = sparse.csr_array(([1.0, 2.0, 3.0] * 50, [1, 0, 1] * 50, np.arange(0, 151, 3)))
    y = np.arange(50) % 3 == 0
    assert probabilities(X, y) == probabilities(np.tile([2.0, 4.0], (50, 1)), y)
    assert X.nnz == 150


def test_masked_values_are_missing(sea):
    X, y = sea
    expected = probabilities(np.where(X > 9, np.nan, X), y)
    assert probabilities(np.ma.masked_greater(X, 9), y) == expected


@pytest.mark.parametrize(
    "classes", [(0, 1), (-1.0, 1.0), ("no", "yes"), (False, 1), ("ham", "spam")], ids=str
)
def test_the_spelling_of_labels_makes_no_difference(sea, classes):
    X, y = sea
    assert probabilities(X, [classes[label] for label in y.tolist()]) == probabilities(X, y)


@pytest.mark.parametrize(
    ("positive", "labels"),
    [
        (None, [True, 1, 1.0, np.True_, False, 0]),
        (True, [True, 1, 1.0, np.True_, False, 0]),
        (False, [False, 0, 0.0, np.False_, True, 1]),
        ("dog", ["dog", True, "dog", np.True_, "cat", False]),
    ],
)
def test_a_bool_is_a_number_and_names_a_class(positive, labels):
    model, expected = Classifier(positive=positive), Classifier()
    for label, meant in zip(labels, [1, 1, 1, 1, 0, 0], strict=True):
        model.learn_one({"a": 1}, label)
        expected.learn_one({"a": 1}, meant)
    assert model.predict_proba_one({"a": 1}) == expected.predict_proba_one({"a": 1})


def test_values_of_other_libraries_are_read_as_plain_ones():
    pairs = {
        "a": (np.float32(0.5), 0.5),
        "b": (np.int64(3), 3),
        "c": (np.True_, True),
        "d": (decimal.Decimal("1.25"), 1.25),
        "e": (pd.NA, None),
        "f": (np.str_("x"), "x"),
        "g": (datetime.datetime(2024, 1, 1, 9, 30), "2024-01-01T09:30:00"),
        "h": (datetime.timedelta(minutes=1), 60),
    }
    foreign, plain = Classifier(), Classifier()
    foreign.learn_one(MappingProxyType({key: pair[0] for key, pair in pairs.items()}), np.int8(1))
    plain.learn_one({key: pair[1] for key, pair in pairs.items()}, 1)
    assert pickle.dumps(foreign) == pickle.dumps(plain)


def test_a_weight_counts_as_it_does_in_an_array(sea):
    (X, y), weights = sea, np.arange(500) % 3
    whole, single = Classifier(), Classifier()
    whole.test_then_train(X, y, weights)
    for x, label, weight in zip(X, y, weights, strict=True):
        single.learn_one(dict(enumerate(x)), label, w=weight)
    assert single.probabilities(X).tolist() == whole.probabilities(X).tolist()
    assert single.rows_learned == np.count_nonzero(weights)


def test_predicting_changes_nothing(shop):
    X, y = shop
    model = Classifier()
    model.test_then_train(X, y)
    before = pickle.dumps(model)
    model.probabilities(X.assign(town="Rome"))
    assert pickle.dumps(model) == before
    # This answer is kept in case its label comes, and has no other effect.
    model.predict_one({"town": "Rome", "new": 1})
    served = [each.test_then_train(X, y).probabilities for each in (model, pickle.loads(before))]
    assert (served[0] == served[1]).all()


def test_no_rows_are_no_error():
    result = Classifier().test_then_train(np.empty((0, 3)), [])
    assert (result.rows, result.error_rate, result.probabilities.shape) == (0, None, (0,))


def test_parameters_may_be_lists_and_other_objects():
    model = Classifier("scale", base=Classifier("ftrl-adp:l2=3", l1=0.5, detector=Detector("eddm")))
    assert model.spec == Classifier("scale:base=(ftrl-adp:l1=0.5,l2=3,detector=eddm)").spec
    assert "thresholds=5/10" in Stream("sea", thresholds=[5, 10]).spec
    assert (
        repr(Classifier("ftrl-adp", delay=2, l1=0.5)) == "Classifier('ftrl-adp', delay=2, l1=0.5)"
    )


@pytest.mark.parametrize("learner", [entry.name for entry in driftline.catalog()["learners"]])
def test_a_pickle_goes_on_where_it_stopped(shop, learner):
    X, y = shop
    model = Classifier(learner, delay=3, categorical="till")
    model.test_then_train(X[:150], y[:150])
    copies = [pickle.loads(pickle.dumps(model)), copy.deepcopy(model), model]
    results = [m.test_then_train(X[150:250], y[150:250]).probabilities.tolist() for m in copies]
    assert results[0] == results[1] == results[2]


def test_ctrl_c_stops_a_long_call_between_rows(ctrl_c):
    rows = 2_000_000
    X, y = np.random.default_rng(0).random((rows, 2)), np.arange(rows) % 3 == 0
    model = Classifier()
    # The other thread can see a part of the rows learned only if the GIL is released.
    with ctrl_c(lambda: model.rows_seen > 0):
        model.test_then_train(X, y)
    seen, unbroken = model.rows_seen, Classifier()
    assert 0 < seen < rows
    unbroken.test_then_train(X[:seen], y[:seen])
    assert model.probabilities(X[:50]).tolist() == unbroken.probabilities(X[:50]).tolist()


def test_threads_may_share_a_model(sea):
    X, y = sea
    model = Classifier()

    def work(_):
        model.test_then_train(X, y)
        model.learn_one({0: 1.0}, True)
        return model.probabilities(X)

    with ThreadPoolExecutor(4) as pool:
        assert np.isfinite(list(pool.map(work, range(20)))).all()
    assert model.rows_learned == 20 * 501


def test_numpy_is_the_only_library_imported():
    code = (
        "import sys, driftline\n"
        "driftline.Classifier().test_then_train([[1.0], [2.0]], ['no', 'yes'])\n"
        "print(*{'river', 'sklearn', 'scipy', 'pandas', 'polars', 'distributed'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"


def test_the_stubs_name_what_the_compiled_module_has():
    def public(names):
        return {name for name in names if not name.startswith("_")}

    stubs = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text()).body
    classes = [node for node in stubs if isinstance(node, ast.ClassDef)]
    functions = [node.name for node in stubs if isinstance(node, ast.FunctionDef)]
    assert public(dir(_core)) == {"VERSION", *functions, *(node.name for node in classes)}
    for node in classes:
        assert public(dir(getattr(_core, node.name))) == public(item.name for item in node.body)
