"""Work out which values an input may hold for the model's ops to accept them.

`op_rules` says what each op requires of its own operands. `pullback` carries such a requirement
from an op's output back to its inputs. `propagate` applies both, from the last op to the first.
"""
