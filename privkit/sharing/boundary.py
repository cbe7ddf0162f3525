"""Choose among dealt rows so that the classes lie as far apart as the real ones do.

Dealing and smoothing blur the boundary between classes. A model whose every leaf has k people
says how typical a row is of its class, and the new rows are made as typical as the real ones.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_softmax, softmax
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from privkit.auditing.columns import Floats, Floats32, Integers
from privkit.sharing.scales import Codes, Scale
from privkit.sharing.space import model_inputs

_CANDIDATES = 3
_MOST_CLASSES = 10
_PENALTY = 10
# With more rows, prototypes are so many that they trace the boundary better than the model does.
_MOST_ROWS = 3000
_MOST_PREFERENCE = 8


def deal_apart(
    deal: Callable[[], list[Codes]],
    scales: Sequence[Scale],
    target: int | None,
    leaf_rows: int,
    rng: np.random.Generator,
) -> list[Codes]:
    """Each new row from one of several deals; or one deal, if there is no boundary to model."""
    if target is None or scales[target].ordered or len(scales) == 1:
        return deal()
    classes = scales[target].codes
    if not 1 <= classes.max() < _MOST_CLASSES or len(classes) > _MOST_ROWS:
        return deal()

    def inputs(codes: Sequence[Codes]) -> Floats32:
        ranks = [scale.ranks[column] for scale, column in zip(scales, codes, strict=True)]
        return model_inputs(scales, ranks, [p for p in range(len(scales)) if p != target])

    deals = [deal() for _ in range(_CANDIDATES)]
    real = inputs([scale.codes for scale in scales])
    choice = _choose(real, classes, map(inputs, deals), deals[0][target], leaf_rows, rng)
    return [np.choose(choice, column) for column in zip(*deals, strict=True)]


def _choose(
    real: Floats32,
    classes: np.ndarray,
    candidates: Iterable[Floats32],
    labels: np.ndarray,
    leaf_rows: int,
    rng: np.random.Generator,
) -> Integers:
    """For each new row, of class `labels`, which of the `candidates` to take it from."""
    # Smaller inputs raise the penalty, whose own option has another name from scikit-learn 1.10.
    shrink = FunctionTransformer(lambda rows: rows / _PENALTY**0.5)
    line = make_pipeline(shrink, LogisticRegression(tol=3e-4, max_iter=1000)).fit(real, classes)
    trees = HistGradientBoostingClassifier(
        min_samples_leaf=leaf_rows,
        max_iter=50,
        max_leaf_nodes=8,
        max_features=0.3,
        max_bins=64,
        learning_rate=0.2,
        early_stopping=False,
        random_state=int(rng.integers(2**31)),
    ).fit(real, classes)

    def typicality(rows: Floats32, own: np.ndarray) -> Floats:
        """The log of the chance of each row's own class, were all classes equally common."""
        logs = sum(np.log(model.predict_proba(rows) + 1e-6) for model in (line, trees)) / 2
        chances = log_softmax(logs - np.log(np.bincount(classes)), axis=1)
        return np.asarray(chances[np.arange(len(own)), own])

    offered = np.array([typicality(rows, labels) for rows in candidates])
    sample = offered[:, :: 1 + len(labels) // _MOST_ROWS]
    preference = _preference(sample, float(typicality(real, classes).mean()))
    return np.asarray((preference * offered + rng.gumbel(size=offered.shape)).argmax(axis=0))


def _preference(offered: Floats, wanted: float) -> float:
    """How strongly to prefer typical candidates for the chosen ones to average `wanted`."""

    def excess(preference: float) -> float:
        return float((softmax(preference * offered, axis=0) * offered).sum(axis=0).mean() - wanted)

    if excess(0) >= 0:
        return 0
    if excess(_MOST_PREFERENCE) <= 0:
        return _MOST_PREFERENCE
    return float(brentq(excess, 0, _MOST_PREFERENCE, xtol=0.01))
