"""generate_diff_report: two normalized errors for each tensor of two `name:v,v,v` files."""

from collections.abc import Sequence
from dataclasses import replace

from litegauge import files
from litegauge.compat import log
from litegauge.compat.flags import Flag, Flags
from litegauge.compat.kernel_test.input_generator import read_named, rows
from litegauge.errors import LitegaugeError, UsageError
from litegauge.model.dtypes import Array
from litegauge.numerics.metrics import normalized_l2_error, normalized_max_diff
from litegauge.tensors.formats import names

FLAGS = (
    Flag("base", "", status="different", note="the tensors to compare with (required)"),
    Flag("test", "", status="different", note="the tensors under test (required)"),
    Flag("output", "", status="different", note="takes the report (required)"),
)


def main(arguments: Sequence[str]) -> int:
    flags = Flags(FLAGS)
    if rest := flags.parse(arguments, last_wins=True):
        log.warn(f"Unconsumed cmdline flags: {' '.join(rest)}", err=True)
    try:
        for name in (name for name in flags.known if not flags[name]):
            raise UsageError(f"--{name}=FILE is required")
        files.check_writable(flags["output"], flags["base"], flags["test"])
        files.write(flags["output"], _report(_read(flags["base"]), _read(flags["test"])))
    except LitegaugeError as error:
        log.failure(error)
        return 1
    return 0


def _read(path: str) -> dict[str, Array]:
    found = {}
    for item in read_named(path):
        if len(rows(item)) > 1:
            message = f"Only the first line of {item} counts; 'litegauge diff-tensors' reads all"
            log.warn(message, err=True)
        found[str(item.name)] = replace(item, content=rows(item)[:1]).values()
    return found


def _report(base: dict[str, Array], test: dict[str, Array]) -> str:
    if len(base) != len(test):
        counts = f"The base has {len(base):,} tensors, and the test has {len(test):,}."
        raise UsageError("Golden and test tensor dimensions don't match.", counts)
    lines = ["Normalized L2 Error,Normalized Max Diff"]
    for name, values in base.items():
        if (other := test.get(name)) is None:
            raise UsageError(f"Missing tensor {name} in test tensors.")
        if values.size != other.size:
            counts = f"{values.size:,} values in the base, but {other.size:,} in the test"
            raise UsageError(f"tensor {name} has {counts}")
        errors = normalized_l2_error(values, other), normalized_max_diff(values, other)
        lines.append("{}:{:g},{:g}".format(names.to_file(name), *errors))
    return "\n".join(lines) + "\n"
