"""The published ways of following drift that `--adapt` and `--recalibrate` are compared with.

Each takes the earlier batches, a few labelled samples of the new one and the rest of it, and gives its
accuracy on the rest. They follow the descriptions in "Recent Progress in Smart Electronic Nose Technologies
Enabled with Machine Learning Methods", section 2.3, on standardised signed logarithms and without tuning.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from elba.identify.samples import Floats

_HIDDEN = 500


def _logs(table: pd.DataFrame) -> Floats:
    values = table.drop(columns=["gas", "ppm"]).to_numpy(dtype=float)
    return np.asarray(np.sign(values) * np.log1p(np.abs(values)))


def _share_right(answers: Any, table: pd.DataFrame) -> float:
    return float(np.mean(np.asarray(answers) == table["gas"].to_numpy()))


def weighted_ensemble(earlier: list[pd.DataFrame], fresh: pd.DataFrame, rest: pd.DataFrame) -> float:
    """An SVM for each earlier batch, weighted by its accuracy on the latest of them."""
    votes = pd.DataFrame(0.0, index=range(len(rest)), columns=sorted(earlier[0]["gas"].unique()))
    for batch in earlier:
        svm = make_pipeline(StandardScaler(), SVC(C=10)).fit(_logs(batch), batch["gas"].to_numpy())
        weight = _share_right(svm.predict(_logs(earlier[-1])), earlier[-1])
        votes += weight * (svm.predict(_logs(rest))[:, None] == votes.columns.to_numpy())
    return _share_right(votes.idxmax(axis=1), rest)


def mean_projection(earlier: list[pd.DataFrame], fresh: pd.DataFrame, rest: pd.DataFrame) -> float:
    """Projects out the difference between the two batches' means, and classifies in what is left."""
    scaler = StandardScaler().fit(_logs(earlier[0]))
    old, new = scaler.transform(_logs(earlier[0])), scaler.transform(_logs(rest))
    shift = new.mean(axis=0) / np.linalg.norm(new.mean(axis=0))
    keep = np.eye(len(shift)) - np.outer(shift, shift)
    lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.03).fit(
        old @ keep, earlier[0]["gas"].to_numpy()
    )
    return _share_right(lda.predict(new @ keep), rest)


def transfer_elm(earlier: list[pd.DataFrame], fresh: pd.DataFrame, rest: pd.DataFrame) -> float:
    """DAELM-S: a random hidden layer, whose output weights fit the old samples a little, the fresh a lot."""
    both = pd.concat([earlier[0], fresh])
    scaler = StandardScaler().fit(_logs(earlier[0]))
    weights = np.random.default_rng(0).normal(size=(scaler.n_features_in_ + 1, _HIDDEN))

    def hidden(table: pd.DataFrame) -> Floats:
        return np.asarray(
            np.tanh(scaler.transform(_logs(table)) @ weights[1:] / np.sqrt(len(weights)) + weights[0])
        )

    wanted, layer = pd.get_dummies(both["gas"], dtype=float), hidden(both)
    weighted = layer.T * np.where(np.arange(len(both)) < len(earlier[0]), 0.01, 10)
    output = np.linalg.solve(np.eye(_HIDDEN) + weighted @ layer, weighted @ wanted.to_numpy())
    return _share_right(wanted.columns[(hidden(rest) @ output).argmax(axis=1)], rest)


RIVALS: dict[str, Callable[[list[pd.DataFrame], pd.DataFrame, pd.DataFrame], float]] = {
    "Weighted SVM ensemble of all earlier batches": weighted_ensemble,
    "Batch 1, mean difference projected out": mean_projection,
    "Batch 1, DAELM-S with 3 a gas": transfer_elm,
}
