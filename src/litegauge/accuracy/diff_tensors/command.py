"""The `diff_tensors` function: read two sets of tensors, and pair them by name."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from numpy.typing import ArrayLike

from litegauge.accuracy.diff_tensors.result import DiffTensorsResult
from litegauge.accuracy.diff_tensors.tensor_check import CheckedTensor, check_tensor
from litegauge.errors import UsageError, near_miss
from litegauge.files import PathLike
from litegauge.model.dtypes import Array
from litegauge.numerics.tolerance import tolerance_settings, user_tolerance
from litegauge.numerics.verdicts import worst
from litegauge.session.machine import local_machine
from litegauge.tensors.formats.read import Item, to_items
from litegauge.units import listed

Tensors: TypeAlias = PathLike | Mapping[str, ArrayLike] | Array
_Items: TypeAlias = dict[str | None, Item]  # By name, which is None in a format without names.


def diff_tensors(
    base: Tensors,
    test: Tensors,
    *,
    strict: bool = False,
    atol: float | None = None,
    rtol: float | None = None,
) -> DiffTensorsResult:
    """Compare two sets of tensors by name, with no model.

    By default 8-bit and 16-bit integers may differ by 1, and floats by 0.01% of the largest.
    A difference as large as the whole range of the values is always a mismatch.

    Args:
        base: The trusted values: a tensor file, a mapping from names to arrays, or one array.
        test: The values to compare with them, in any of the same forms.
        strict: Allow no difference at all.
        atol: The absolute tolerance. It replaces the defaults.
        rtol: The tolerance relative to each of the base's values. It replaces the defaults.

    Returns:
        The verdict, and the errors of each tensor. A mismatch is a result and not an exception.

    Raises:
        UsageError: A tolerance is wrong, a file is unusable, or there is nothing to compare.
    """
    tolerance = user_tolerance(strict, atol, rtol)
    base_items, test_items = _pair_unnamed(_read(base, "base"), _read(test, "test"))
    common = [name for name in base_items if name in test_items]
    if not common:
        raise _nothing_in_common(base_items, test_items)
    checked = [check_tensor(name, base_items[name], test_items[name], tolerance) for name in common]
    if all(each.has_same_layout and each.diff.elements == 0 for each in checked):
        raise UsageError("nothing was compared: the tensors hold no values")

    only_in_base = [str(name) for name in base_items if name not in test_items]
    only_in_test = [str(name) for name in test_items if name not in base_items]
    is_any_missing = bool(only_in_base or only_in_test)
    items = (*base_items.values(), *test_items.values())
    return DiffTensorsResult(
        model=None,
        settings=tolerance_settings(strict, tolerance),
        host=local_machine(),
        warnings=[warning for item in items for warning in item.warnings()],
        base=_source(base_items),
        test=_source(test_items),
        verdict="mismatch" if is_any_missing else worst(each.diff.verdict for each in checked),
        passing_atol=None if is_any_missing else _passing_atol(checked),
        tensors=[each.diff for each in checked],
        only_in_base=only_in_base,
        only_in_test=only_in_test,
    )


def _read(source: Tensors, role: str) -> _Items:
    return {item.name: item for item in to_items(source, role, copy=False)}


def _pair_unnamed(base: _Items, test: _Items) -> tuple[_Items, _Items]:
    """If each side holds one tensor and either has no name, give both the same."""
    if len(base) != 1 or len(test) != 1:
        return base, test
    (base_name,) = base
    (test_name,) = test
    if base_name is not None and test_name is not None:
        return base, test
    name = base_name or test_name
    return {name: base[base_name]}, {name: test[test_name]}


def _source(items: _Items) -> str:
    """The file that the items came from, or the name of the argument that held them."""
    return next(iter(items.values())).source


def _passing_atol(checked: Sequence[CheckedTensor]) -> float | None:
    if any(each.diff.non_finite or not each.has_same_layout for each in checked):
        return None
    return max(each.diff.max_error for each in checked)


def _nothing_in_common(base: _Items, test: _Items) -> UsageError:
    first_test_name = str(next(iter(test)))
    base_names = [name for name in base if name]
    hint = near_miss(first_test_name, base_names)
    return UsageError(
        f"nothing was compared: {_contents(base)}, but {_contents(test)}",
        hint or "Tensors are matched by name.",
    )


def _contents(items: _Items) -> str:
    names = [f"'{name}'" if name else "one unnamed tensor" for name in items]
    return f"{_source(items)} holds {listed(names)}"
