"""A table of rules, by op and operand."""

from collections.abc import Callable
from typing import TypeAlias

from litegauge.model.bound_op import BoundOp
from litegauge.tensors.ranges.domain import Domain

# Gives the domain of one operand, or None if any value will do.
Rule: TypeAlias = Callable[[BoundOp], Domain | None]


class RuleTable(dict[tuple[str, int], Rule]):
    """Rules by a builtin op's name and the position of the input that they restrict."""

    def add(self, ops: str, *positions: int) -> Callable[[Rule], Rule]:
        """Decorate the rule for these inputs of each of the space-separated `ops`."""

        def register(rule: Rule) -> Rule:
            for name in ops.split():
                for position in positions:
                    self[name, position] = rule
            return rule

        return register
