"""Choose how a domain passes back through an op."""

from collections.abc import Sequence

import numpy as np

from litegauge.model.bound_op import BoundOp
from litegauge.tensors.ranges.domain import Domain
from litegauge.tensors.ranges.operands import MISFIT_ERRORS
from litegauge.tensors.ranges.pullback.arithmetic import through_arithmetic
from litegauge.tensors.ranges.pullback.movement import through_movement


def pull_back(bound: BoundOp, position: int, required: Sequence[Domain | None]) -> Domain | None:
    """What an input must hold for each output to lie in its `required` domain, if that is known."""
    if bound.op.custom or not any(required):
        return None
    try:
        with np.errstate(all="ignore"):
            domain = through_movement(bound, position, required)
            if domain is None and required[0] is not None:
                domain = through_arithmetic(bound, position, required[0])
    except MISFIT_ERRORS:
        return None
    if domain is None or np.isnan(domain.low).any() or np.isnan(domain.high).any():
        return None
    return domain.for_shape(bound.input(position).shape)
