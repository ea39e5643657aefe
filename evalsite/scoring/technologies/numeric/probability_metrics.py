"""AUC, average precision and the losses of probabilities, with their counts."""

import math
from collections.abc import Callable

import numpy as np

from evalsite.common.arrays import Bools, Floats, Ints
from evalsite.common.scales import Loss, Proportion
from evalsite.scoring.counts import Amounts, Column, Tally
from evalsite.scoring.formulas import ranks, ranks_left_out
from evalsite.scoring.items import Items
from evalsite.scoring.labels.label_metrics import CONFUSION, confusion
from evalsite.scoring.metrics import Breakdown, ItemMetric, Metric, ratio, share
from evalsite.scoring.technologies.numeric.records import NOUN

# As in scikit-learn, a probability of 0 costs 36.04 and not infinity.
_SMALLEST = float(np.finfo(np.float64).eps)


def _of_ranks(
    key: str, title: str, score: Callable[[Bools, Ints], float], left_out: Callable[..., Floats]
) -> Metric:
    def formula(place: Ints, ranks_by_class: Ints) -> float:
        """The mean of each class against the rest, over the classes that the rows have."""
        scores = []
        for position, column in enumerate(ranks_by_class.T):
            is_positive = place == position
            if is_positive.any() and not is_positive.all():
                scores.append(score(is_positive, column))
        return float(np.mean(scores)) if scores else math.nan

    def without_each(group: Ints, groups: int, place: Ints, ranks_by_class: Ints) -> Floats:
        by_class = []
        for position, column in enumerate(ranks_by_class.T):
            by_class.append(left_out(group, groups, place == position, column))
        return ratio(np.nansum(by_class, axis=0), np.isfinite(by_class).sum(axis=0), empty=np.nan)

    return ItemMetric(
        key,
        title,
        ("gold_place", "predicted_ranks"),
        formula,
        target_noun=NOUN,
        scale=Proportion(counted=False),
        undefined="It needs rows of more than one class.",
        without_each=without_each,
    )


LOSSES = (
    share("log_loss", "Log loss", "log_loss", "rows", NOUN, scale=Loss()),
    share("brier", "Brier score", "brier", "rows", NOUN, scale=Loss()),
    share("cross_entropy", "Cross-entropy", "cross_entropy", "rows", NOUN, scale=Loss()),
    share("jensen_shannon", "Jensen-Shannon distance", "jensen_shannon", "rows", NOUN, scale=Loss()),
)
METRICS = (
    _of_ranks("auc", "AUC", ranks.auc, ranks_left_out.auc_without_each),
    _of_ranks(
        "average_precision",
        "Average precision",
        ranks.average_precision,
        ranks_left_out.average_precision_without_each,
    ),
    *LOSSES,
)
BY_CLASS = Breakdown.of_metrics("class", "By gold class", LOSSES[:2], counted=("rows",))


def count_columns(
    classes: tuple[str, ...], label: Ints, distributions: Floats | None, positive: int | None, given: Floats
) -> dict[str, Column]:
    """`given` has a system's probabilities, in rows by classes. The other arguments are the gold's."""
    sentence = np.arange(len(given), dtype=np.int32)
    is_class = label[:, None] == np.arange(len(classes))
    wanted = is_class.astype(np.float64) if distributions is None else distributions
    losses = _losses(label, wanted, given / given.sum(axis=1, keepdims=True))
    columns: dict[str, Column] = {"rows": np.ones(len(label), np.int32), **losses}
    columns["rows_by_class"] = Tally(sentence, label, classes)
    for name in ("log_loss", "brier"):
        columns[f"{name}_by_class"] = Amounts(is_class * losses[name][:, None], classes)
    columns[CONFUSION] = confusion(sentence, label, given.argmax(axis=1), classes)
    place = label
    if len(classes) == 2:
        # Only the positive class is ranked. Unless it is known, it is the second, as in scikit-learn.
        positive = 1 if positive is None else positive
        place = (label != positive).astype(np.int8)
        given = given[:, [positive]]
    columns["gold_place"] = Items(place)
    columns["predicted_ranks"] = Items(ranks.dense_ranks(given))
    return columns


def _losses(label: Ints, wanted: Floats, given: Floats) -> dict[str, Floats]:
    """For each row."""
    wanted = wanted / wanted.sum(axis=1, keepdims=True)
    surprise = -np.log(np.clip(given, _SMALLEST, 1 - _SMALLEST))
    squares = ((given - wanted) ** 2).sum(axis=1)
    middle = (given + wanted) / 2
    divergence = (_relative_entropy(given, middle) + _relative_entropy(wanted, middle)) / 2
    return {
        "log_loss": surprise[np.arange(len(label)), label],
        # Of two classes only one counts, as in scikit-learn.
        "brier": squares / 2 if given.shape[1] == 2 else squares,
        "cross_entropy": (wanted * surprise).sum(axis=1),
        "jensen_shannon": np.sqrt(np.maximum(divergence, 0)),
    }


def _relative_entropy(first: Floats, second: Floats) -> Floats:
    ratios = np.divide(first, second, out=np.ones_like(first), where=(first > 0) & (second > 0))
    entropy: Floats = (first * np.log(ratios)).sum(axis=1)
    return entropy
