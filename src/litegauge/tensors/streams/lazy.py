"""A sequence whose elements are made on demand, so that memory does not grow with its length."""

import functools
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

_Element = TypeVar("_Element")
_Other = TypeVar("_Other")
_KEPT_ELEMENTS = 8


class Lazy(Generic[_Element]):
    """`count` elements, each made by `load` from its number. The last few are kept."""

    def __init__(self, count: int, load: Callable[[int], _Element]) -> None:
        self._count = count
        self._load = functools.lru_cache(_KEPT_ELEMENTS)(load)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> _Element:
        return self._load(number)

    def __iter__(self) -> Iterator[_Element]:
        return map(self._load, range(self._count))

    def map(self, function: Callable[[_Element], _Other]) -> "Lazy[_Other]":
        """What `function` makes of each element, also on demand."""
        return Lazy(self._count, lambda number: function(self[number]))
