"""Decide whether an export gets a self-test, and on which runtime its values are made."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from litegauge.backends import REFERENCE
from litegauge.errors import RunError
from litegauge.micro.export.scripts import CANDIDATE_CASES, has_given_values
from litegauge.micro.export.search import Found, find_self_test
from litegauge.micro.export.self_test_values import SelfTestValues
from litegauge.micro.firmware_feed import firmware_feed
from litegauge.micro.fit.analysis import Analysis
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.model.graph import op_label
from litegauge.options.keywords import InputOptions
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.tensors.feed import Feed
from litegauge.units import listed, size

MAX_SELF_TEST_BYTES = 8 * 2**20  # Of its inputs and its expected outputs.

_ESTIMATED_TOLERANCE = Notice(
    "estimated-tolerance",
    "The self-test's outputs come from LiteRT, which rounds unlike TFLite Micro, so its "
    "tolerance is an estimate. For a strict one, export where tflite-micro is installed.",
)


@dataclass(frozen=True)
class SelfTestOutcome:
    """The self-test's values, or a warning that says why there are none."""

    values: SelfTestValues | None = None
    warnings: list[Notice] = field(default_factory=list)
    feed: Feed | None = None  # If it got as far as making inputs.


def make_self_test(
    model: Model,
    options: InputOptions,
    config: RuntimeConfig,
    analysis: Analysis,
    *,
    is_blocked: bool,
) -> SelfTestOutcome:
    """Run the model for its self-test: on TFLite Micro if that computes it rightly, else on LiteRT.

    Raises RunError if TFLite Micro fails. A failure of LiteRT is only a warning, as it lacks some
    of the kernels that a device has.
    """
    entry = select(model)
    port_bytes = sum(port.tensor.nbytes for port in (*entry.inputs, *entry.outputs))
    if port_bytes > MAX_SELF_TEST_BYTES:
        limit = size(MAX_SELF_TEST_BYTES)
        return _none_because(f"it would take {size(port_bytes)}, and the limit is {limit}")
    if is_blocked:
        return _none_because("the model is blocked")

    feed = firmware_feed(model, options, CANDIDATE_CASES)
    is_micro = analysis.runs_locally and not analysis.differing_ops
    base = config if is_micro else replace(config, backend=REFERENCE.name)
    try:
        found = find_self_test(base, feed, is_micro=is_micro)
    except RunError as error:
        if is_micro:
            raise feed.explain(error) from None
        return _none_because(error.message, feed)

    warnings = list(feed.value_warnings)
    if analysis.differing_ops:
        warnings.append(_fails_on_faulty_kernel(entry, analysis.differing_ops))
    elif not is_micro:
        warnings.append(_ESTIMATED_TOLERANCE)
    if found.missed_faults:
        warnings.append(_weak(found, feed))
    return SelfTestOutcome(found.values, warnings, feed)


def _fails_on_faulty_kernel(entry: Entry, indices: Sequence[int]) -> Notice:
    labels = [op_label(entry.index, index, entry.subgraph.operators[index]) for index in indices]
    message = (
        f"TFLite Micro computes {listed(labels, 3)} wrongly, so the self-test expects the outputs "
        "of LiteRT's reference kernels, within an estimated tolerance. A device with the faulty "
        "kernel will fail it, if the fault reaches an output. Mend the kernel, or avoid the op."
    )
    return Notice("self-test-from-reference", message)


def _weak(found: Found, feed: Feed) -> Notice:
    faults = " or ".join(found.missed_faults)
    if not found.values.checks_values:
        message = (
            "The self-test checks no values, because the outputs depend on memory that the model "
            "does not write, or overwrites between invokes. Keep state in resource variables."
        )
    else:
        advice = "Give other values" if has_given_values(feed) else "Give a real input"
        message = (
            f"No input that was tried moves {listed(feed.entry.outputs, 3)} enough, so a device "
            f"that {faults} would pass the self-test. {advice} with --inputs."
        )
    return Notice("weak-self-test", message)


def _none_because(reason: str, feed: Feed | None = None) -> SelfTestOutcome:
    warning = Notice("no-self-test", f"There is no self-test: {reason}.")
    return SelfTestOutcome(None, [warning], feed)
