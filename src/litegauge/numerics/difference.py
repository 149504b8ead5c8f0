"""One tensor's disagreement with another, in a sentence."""

from typing import Any

import numpy as np

from litegauge.model.dtypes import Array
from litegauge.numerics.distance import distance
from litegauge.numerics.tolerances import Tolerance
from litegauge.units import counted, dims


def difference(base: Array, test: Array, tolerance: Tolerance) -> str | None:
    """What is wrong with `test`, as words that follow its name; None if it passes."""
    if base.shape != test.shape:
        return f"has shape {dims(test.shape)}, not {dims(base.shape)}"
    gaps = distance(base, test)
    failed = tolerance.exceeded_by(gaps, base)
    if not failed.any():
        return None
    worst = int(np.where(failed, gaps, -1).argmax())
    place = [int(index) for index in np.unravel_index(worst, base.shape)]
    allowed = f"atol {tolerance.atol:.3g}" + f", rtol {tolerance.rtol:.3g}" * bool(tolerance.rtol)
    return (
        f"is {_shown(test.flat[worst])} at {place}, not {_shown(base.flat[worst])}: "
        f"off by {gaps[worst]:.6g}, with {int(failed.sum()):,} of "
        f"{counted(base.size, 'value')} beyond {allowed}"
    )


def _shown(value: Any) -> str:
    return repr(value[:40]) if isinstance(value, str | bytes) else str(value)
