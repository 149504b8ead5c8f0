"""How to generate a one-op model, for each op that `kernels` covers."""

# Importing a module of recipes registers them.
from litegauge.accuracy.kernels.recipes import (  # noqa: F401
    elementwise,
    recurrent,
    reductions,
    reshaping,
    slicing,
    spatial,
    weighted,
)
from litegauge.accuracy.kernels.recipes.registry import RECIPES, TYPES

__all__ = ["RECIPES", "TYPES"]
