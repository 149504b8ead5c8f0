"""What the tests of several of upstream's tools share."""

import re

from litegauge.compat.benchmark_model import flags as benchmark_flags
from litegauge.compat.flags import Flags
from litegauge.model.builder.builder import Builder

QUICK = ("--num_runs=4", "--min_secs=0", "--warmup_runs=2", "--warmup_min_secs=0")


FIRST_VALUES = {
    ("UNIFORM", "float32"): "0.680375457,-0.211234152,0.566198468,0.596880078",
    ("UNIFORM", "int8"): "86,-27,71,75",
    ("UNIFORM", "uint8"): "214,100,199,203",
    ("GAUSSIAN", "float32"): "-0.0813105106,-0.72454536,0.456193328,-0.716792762",
    ("GAUSSIAN", "int8"): "-10,-92,57,-91",
    ("GAUSSIAN", "uint8"): "117,35,185,36",
}


def parsed(*arguments):
    """benchmark_model's flags from these arguments, and the unconsumed ones."""
    return Flags(benchmark_flags.FLAGS).parse(arguments)


def counts(outcome):
    """The number of runs in each phase of benchmark_model's log."""
    return [int(count) for count in re.findall(r"^INFO: count=(\d+)", outcome.out, re.M)]


def failed(outcome, words):
    """Check that benchmark_model failed with these words, and printed no time."""
    assert outcome.code == 1
    assert words in outcome.err
    assert outcome.err.endswith("ERROR: Benchmarking failed.\n")
    assert not re.search("count=|Inference timings", outcome.out)


def tripler():
    """A model with the input `a`, and the outputs `x` (3a) and `w` (-a)."""
    b = Builder()
    a = b.input((1, 4), name="a")
    return b.build(signature="serving_default", x=a + a + a, w=b.neg(a))
