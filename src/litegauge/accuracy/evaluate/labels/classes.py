"""Map each label to one of a model's classes, and say how that was done."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from litegauge.accuracy.evaluate.labels.matching import Labels
from litegauge.accuracy.evaluate.labels.table import as_numbers, composed
from litegauge.errors import UsageError, choices
from litegauge.model.dtypes import Array
from litegauge.model.metadata.class_names import ClassNames
from litegauge.units import counted, listed

_MAX_LISTED = 4
_CLASSES_HINT = "Name the model's classes, in the order of its outputs, with --classes FILE."


class Classes(NamedTuple):
    """Each case's class, as an index among the `names`. `mapping` says how it was found."""

    truth: Array
    names: Sequence[str]
    mapping: str


def map_classes(labels: Labels, count: int, known: ClassNames | None) -> Classes:
    """Map labels to a model's `count` classes, whose names may be `known`."""
    if labels.class_count not in (None, count):
        message = (
            f"{labels.source} is for {labels.class_count:,} classes, but the model has {count:,}"
        )
        raise UsageError(message, "Check that the labels are this model's.")
    numbers = labels.numbers
    if numbers is None:
        _check_no_number_is_damaged(labels, known)
        texts = labels.values.tolist()
        return _by_name(texts, labels.source, known) if known else _sorted(labels, count)

    if known and sorted(map(_loosely, labels.columns)) == sorted(map(_loosely, known.names)):
        # One-hot columns under the classes' names, which pandas puts in an order of its own.
        return _by_name([labels.columns[index] for index in numbers], labels.source, known)
    if known and labels.class_count is None and as_numbers(known.names) is not None:
        # The classes are called by numbers, as in 0, 1, 10, 2 of a model that sorted them as text.
        spellings = {float(name): name for name in known.names}
        texts = [spellings.get(number, f"{number:g}") for number in numbers.tolist()]
        return _by_name(texts, labels.source, known)
    _check_indices(numbers, labels, count)
    mapping = "each label is the index of its output, from 0"
    if known is None:
        return Classes(numbers.astype(np.int64), [str(index) for index in range(count)], mapping)
    return Classes(numbers.astype(np.int64), known.names, f"{mapping}; names from {known.source}")


def _check_no_number_is_damaged(labels: Labels, known: ClassNames | None) -> None:
    """Among labels that are mostly numbers, refuse a word that names no class."""
    texts = labels.values.tolist()
    words = [index for index, text in enumerate(texts) if as_numbers([text]) is None]
    if len(words) >= len(texts) / 2:
        return
    names = set(map(_loosely, known.names)) if known else set()
    for index in words:
        if _loosely(texts[index]) not in names:
            message = f"the label of {labels.case_name(index)} is '{texts[index]}', among numbers"
            raise UsageError(message, "Correct it. If it is a class, give all with --classes FILE.")


def _check_indices(numbers: Array, labels: Labels, count: int) -> None:
    is_bad = (numbers < 0) | (numbers >= count) | (numbers != np.round(numbers))
    if not is_bad.any():
        return
    index = int(is_bad.argmax())
    hint = "Check that the labels are this model's."
    if numbers.min() == 1 and numbers.max() == count:
        hint = "If they count from 1, list those numbers in a file, and give it with --classes."
    raise UsageError(
        f"the label of {labels.case_name(index)} is {float(numbers[index]):g}, "
        f"but the model's {count:,} classes are 0 to {count - 1:,}",
        hint,
    )


def _by_name(texts: Sequence[str], source: str, known: ClassNames) -> Classes:
    exact = defaultdict(list)
    loose = defaultdict(list)
    for index, name in enumerate(known.names):
        exact[name].append(index)
        loose[_loosely(name)].append(index)
    indices = {}
    for text in dict.fromkeys(texts):
        found = [known.ids[text]] if text in known.ids else exact[text] or loose[_loosely(text)]
        if not found:
            message = f"the class '{text}' of {source} is not in {known.source}"
            raise UsageError(message, choices(text, known.names))
        if len(found) > 1:
            message = f"the class '{text}' of {source} could be output {listed(found)}"
            raise UsageError(message, "Label it by its index, or rename one with --classes FILE.")
        indices[text] = found[0]
    truth = np.array([indices[text] for text in texts])
    return Classes(truth, known.names, f"by name, as in {known.source}")


def _loosely(name: str) -> str:
    """A name without what differs between a folder and a list: capitals, and _ for a space."""
    return " ".join(composed(name).casefold().replace("_", " ").split())


def _sorted(labels: Labels, count: int) -> Classes:
    """Number the names as Keras, torchvision and scikit-learn do, if they are all there."""
    distinct, truth = np.unique(labels.values, return_inverse=True)
    names = distinct.tolist()
    shown = listed((f"'{name}'" for name in names), _MAX_LISTED)
    if len(names) != count:
        held = counted(len(names), "class", "classes")
        message = f"there are {held} in {labels.source} ({shown}), but the model has {count:,}"
        raise UsageError(message, _CLASSES_HINT)
    # Either is likelier a slip than a class, and would shift the others.
    has_numbers = any(as_numbers([name]) is not None for name in names)
    if has_numbers or len(set(map(_loosely, names))) < count:
        message = f"the classes in {labels.source} have no clear order: {shown}"
        raise UsageError(message, _CLASSES_HINT)
    order = listed((f"{index} {name}" for index, name in enumerate(names)), _MAX_LISTED)
    mapping = f"assumed to be in sorted order ({order}); --classes FILE gives another"
    return Classes(truth, names, mapping)
