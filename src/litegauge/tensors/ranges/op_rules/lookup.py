"""Find and apply the rule for an op's operand."""

import numpy as np

from litegauge.model.bound_op import BoundOp
from litegauge.model.graph import Operator
from litegauge.tensors.ranges.domain import Domain
from litegauge.tensors.ranges.op_rules import arithmetic, axes, indices, sizes, slicing
from litegauge.tensors.ranges.operands import MISFIT_ERRORS

_RULES = {**arithmetic.RULES, **axes.RULES, **indices.RULES, **sizes.RULES, **slicing.RULES}


def is_restricted(op: Operator, position: int) -> bool:
    """Whether some values of this operand make the op fail."""
    return not op.custom and (op.name, position) in _RULES


def required_domain(bound: BoundOp, position: int) -> Domain | None:
    """What the op itself requires of one operand, in that operand's shape. None if nothing."""
    if not is_restricted(bound.op, position):
        return None
    rule = _RULES[bound.name, position]
    try:
        with np.errstate(all="raise"):
            domain = rule(bound)
    except MISFIT_ERRORS:
        # Placeholder shapes say nothing. If real ones do not fit, the runtime will say so.
        return None
    if domain is None:
        return None
    tensor = bound.input(position)
    if domain.low.size == tensor.count:
        low = domain.low.reshape(tensor.shape)
        high = domain.high.reshape(tensor.shape)
        domain = domain.with_bounds(low, high)
    return domain.for_shape(tensor.shape)
