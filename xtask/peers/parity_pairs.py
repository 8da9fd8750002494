"""Each of our learners and detectors that MOA or River has too, at equal parameters."""

import math
from dataclasses import dataclass

from parity_tools import Moa, River
from river import drift, linear_model, naive_bayes, neighbors, optim, tree


@dataclass(frozen=True)
class Pair:
    """`reason` explains a known difference. `variant` tells two specs of one method apart."""

    spec: str
    peer: Moa | River
    inputs: tuple[str, ...] = ("weather", "sea_noisy")
    reason: str = ""
    variant: str = ""

    @property
    def name(self) -> str:
        return self.spec.split(":")[0]


def with_bias(features: dict[int, float]) -> dict[int, float]:
    return {-1: 1.0, **features}


def of_unit_length(features: dict[int, float]) -> dict[int, float]:
    length = math.hypot(1.0, *features.values())
    return {index: value / length for index, value in with_bias(features).items()}


def logistic(optimizer: optim.base.Optimizer) -> linear_model.LogisticRegression:
    return linear_model.LogisticRegression(optimizer, intercept_lr=0)


def nearest_of_200() -> neighbors.KNNClassifier:
    return neighbors.KNNClassifier(11, neighbors.LazySearch(window_size=200), weighted=False)


RESTART = "drift.DriftDetectionMethodClassifier"
DDM_HT = Moa(f"{RESTART} -l trees.HoeffdingTree -d DDM")
SYNTHETIC = ("sea", "sea_noisy", "dynamic", "dynamic_noisy")

LEARNERS = [
    Pair("no-change", Moa("functions.NoChange")),
    Pair("majority", Moa("functions.MajorityClass")),
    Pair("naive-bayes", Moa("bayes.NaiveBayes")),
    Pair("naive-bayes", River(naive_bayes.GaussianNB)),
    Pair("hoeffding-tree", Moa("trees.HoeffdingTree"), ("weather", "sea_noisy", "Elec2")),
    Pair("hoeffding-tree", River(tree.HoeffdingTreeClassifier)),
    Pair("ddm-ht", DDM_HT, ("weather", "Elec2", "intrusion", *SYNTHETIC)),
    Pair("ddm-ht", DDM_HT, ("electricity",), reason="the leaves differ on columns of 0 and 1"),
    Pair("restart:detector=hddm-a", Moa(f"{RESTART} -l bayes.NaiveBayes -d HDDM_A_Test")),
    Pair("sgd", Moa("functions.SGD -l 0 -r 0.1 -o LOGLOSS")),
    Pair("sgd", River(lambda: logistic(optim.SGD(0.1)), with_bias)),
    Pair(
        "ftrl-proximal:beta=1",
        River(lambda: logistic(optim.FTRLProximal(alpha=1, beta=1, l1=1, l2=1)), with_bias),
        reason="River's weights lag an update behind, and never return to zero",
    ),
    Pair("pa1", River(lambda: linear_model.PAClassifier(1, 1, learn_intercept=False), with_bias)),
    Pair("pa2", River(lambda: linear_model.PAClassifier(1, 2, learn_intercept=False), with_bias)),
    Pair("alma", River(linear_model.ALMAClassifier, of_unit_length)),
    Pair("knn:k=11,size=1000", Moa("lazy.kNN -k 11 -w 1000")),
    Pair("knn:k=11,size=200,scale=none", River(nearest_of_200), variant="unscaled"),
    Pair("dwm:period=50,experts=1000,vote=label", Moa("meta.DynamicWeightedMajority -p 50")),
    Pair(
        "awe:batch=500,experts=15,folds=10",
        Moa("meta.AccuracyWeightedEnsemble -l bayes.NaiveBayes -c 500 -n 15 -r 15 -f 10"),
        ("weather", "sea_noisy", "hyperplane_noisy"),
        reason="MOA's answers stay close to those of its newest model alone",
    ),
]

LONG = ("2 million losses",)

DETECTORS = [
    Pair("ddm", Moa("DDM"), LONG),
    Pair("eddm:falls=signal", Moa("EDDM"), LONG),
    Pair("rddm", Moa("RDDM"), LONG),
    Pair("hddm-a", Moa("HDDM_A_Test"), LONG),
    Pair("hddm-w", Moa("HDDM_W_Test"), LONG),
    Pair("stepd:falls=signal", Moa("STEPD"), LONG, reason="MOA takes 60 hits for a drift"),
    Pair("page-hinkley", Moa("PageHinkleyDM"), LONG),
    Pair("seqdrift2:falls=signal", Moa("SeqDrift2ChangeDetector"), LONG),
    Pair("adwin", Moa("ADWINChangeDetector"), LONG),
    # River's FHDDM signals a fall in its input, so it has to be given the hits.
    Pair("fhddm", River(drift.binary.FHDDM, lambda loss: not loss), ("200,000 losses",)),
    Pair(
        "kswin:alpha=0.005,window=30,reference=70,every=1",
        River(lambda: drift.KSWIN(seed=1)),
        ("10,000 losses",),
        reason="River tests against a random 30 of the 70 reference rows",
    ),
]
