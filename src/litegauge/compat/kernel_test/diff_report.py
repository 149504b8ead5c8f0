"""generate_diff_report: two normalized errors for each tensor of two `name:v,v,v` files."""

from collections.abc import Sequence

from msgspec import structs

from litegauge import files
from litegauge.compat import log
from litegauge.compat.flags import Flag, Flags, parse_kernel_test_flags
from litegauge.compat.kernel_test.named_files import read_named
from litegauge.errors import LitegaugeError, UsageError
from litegauge.model.dtypes import Array
from litegauge.numerics.metrics import normalized_l2_error, normalized_max_diff
from litegauge.tensors.formats import names

FLAGS = (
    Flag("base", "", "the tensors to compare with (required)", status="different"),
    Flag("test", "", "the tensors under test (required)", status="different"),
    Flag("output", "", "takes the report (required)", status="different"),
)


def main(arguments: Sequence[str]) -> int:
    """Run generate_diff_report, and return its exit code."""
    flags = parse_kernel_test_flags(FLAGS, arguments)
    try:
        _write_report(flags)
    except LitegaugeError as error:
        log.failure(error)
        return 1
    return 0


def _write_report(flags: Flags) -> None:
    for name in flags.known:
        if not flags[name]:
            raise UsageError(f"--{name}=FILE is required")
    files.check_writable(flags["output"], flags["base"], flags["test"])
    base = _read_first_case(flags["base"])
    test = _read_first_case(flags["test"])
    files.write(flags["output"], _report(base, test))


def _read_first_case(path: str) -> dict[str, Array]:
    """Read the values on the first line of each name."""
    tensors = {}
    for item in read_named(path):
        rows = item.rows
        if len(rows) > 1:
            message = f"Only the first line of {item} counts; 'litegauge diff-tensors' reads all"
            log.warn(message, stderr=True)
        tensors[str(item.name)] = structs.replace(item, content=rows[:1]).values()
    return tensors


def _report(base: dict[str, Array], test: dict[str, Array]) -> str:
    if len(base) != len(test):
        counts = f"The base has {len(base):,} tensors, and the test has {len(test):,}."
        raise UsageError("Golden and test tensor dimensions don't match.", counts)
    lines = ["Normalized L2 Error,Normalized Max Diff\n"]
    for name in base:
        if name not in test:
            raise UsageError(f"Missing tensor {name} in test tensors.")
        lines.append(_report_line(name, base[name], test[name]))
    return "".join(lines)


def _report_line(name: str, base: Array, test: Array) -> str:
    if base.size != test.size:
        counts = f"{base.size:,} values in the base, but {test.size:,} in the test"
        raise UsageError(f"tensor {name} has {counts}")
    l2_error = normalized_l2_error(base, test)
    max_diff = normalized_max_diff(base, test)
    return f"{names.to_file(name)}:{l2_error:g},{max_diff:g}\n"
