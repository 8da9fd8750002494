import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

import driftline
from driftline import Detector, Stream

DETECTORS = [entry.name for entry in driftline.catalog()["detectors"]]
STREAMS = [entry.name for entry in driftline.catalog()["streams"]]
MISSES = np.random.default_rng(0).random(3000) < np.repeat([0.05, 0.8], 1500)


@pytest.mark.parametrize("name", DETECTORS)
def test_a_detector_finds_a_rise_one_by_one_or_at_once_and_across_a_pickle(name):
    drifts = Detector(name).update_many(MISSES)
    assert any(position >= 1500 for position in drifts)

    detector, found = Detector(name), []
    for position, miss in enumerate(MISSES):
        if position == 1490:
            detector = pickle.loads(pickle.dumps(detector))
        signal = detector.update(miss)
        assert detector.warning_detected == (signal == "warning")
        if detector.drift_detected:
            found.append(position)
    assert found == drifts


def test_a_bad_loss_changes_nothing():
    detector = Detector("ddm")
    before = pickle.dumps(detector)
    with pytest.raises(ValueError, match="as a loss, not NaN"):
        detector.update(float("nan"))
    with pytest.raises(ValueError, match="position 2"):
        detector.update_many([0, 1, 7])
    assert pickle.dumps(detector) == before


@pytest.mark.parametrize("name", STREAMS)
def test_a_stream_has_the_rows_of_the_command_line(command, name):
    command("generate", name, "--rows", 1100, "--seed", 5, "--output", "rows.svm")
    stream = pickle.loads(pickle.dumps(Stream(name, rows=1100, seed=5)))
    X, y = stream.to_scipy()
    lines = [line.split() for line in Path("rows.svm").read_text().splitlines()]
    expected = [
        ({int(i): float(v) for i, v in (cell.split(":") for cell in cells)}, label == "1")
        for label, *cells in lines
    ]
    assert list(stream) == expected
    assert [dict(zip(row.indices, row.data, strict=True)) for row in X[-3:]] == [
        x for x, _ in expected[-3:]
    ]
    assert y.tolist() == [label for _, label in expected]


def test_a_stream_from_a_file(command):
    Path("steps.TOML").write_text('generator = "sea"\n[parameters]\nthresholds = [5, 10, 15]\n')
    stream = Stream(Path("steps.TOML"), rows=3000)
    assert stream.change_points() == [(1000, 0), (2000, 0)]
    command("generate", "steps.TOML", "--rows", 3000, "--output", "steps.svm")
    X, y = load_svmlight_file("steps.svm", zero_based=True)
    assert all(map(np.array_equal, stream.to_numpy(), (X.toarray(), y)))


def test_a_stream_that_does_not_exist():
    with pytest.raises(ValueError, match="did you mean `sea`"):
        Stream("seaa")
    with pytest.raises(FileNotFoundError, match=r"cannot read absent\.toml"):
        Stream("absent.toml")
