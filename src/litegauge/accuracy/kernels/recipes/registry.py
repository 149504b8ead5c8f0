"""The table of recipes, and the decorator that adds to it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from litegauge.accuracy.kernels.draw import Draw

TYPES = ("float32", "int8", "int16")
NO_INT16 = ("float32", "int8")
FLOAT_ONLY = ("float32",)

# It adds the inputs and the op to the draw's model, and returns the op's output or outputs.
RecipeFunction: TypeAlias = Callable[[Draw], Any]


class Recipe(NamedTuple):
    """How to make an op's models, and the types in which the reference kernels have the op."""

    function: RecipeFunction
    types: Sequence[str]


RECIPES: dict[str, Recipe] = {}  # By the op's name.


def recipe(ops: str, types: Sequence[str] = TYPES) -> Callable[[RecipeFunction], RecipeFunction]:
    """Register a function as the recipe of `ops`, which are names with spaces between them."""

    def register(function: RecipeFunction) -> RecipeFunction:
        for op in ops.split():
            RECIPES[op] = Recipe(function, types)
        return function

    return register
