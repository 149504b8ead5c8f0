"""Decide whether an export gets a self-test, and on which runtime its values are made."""

from dataclasses import dataclass, field

from litegauge.errors import RunError
from litegauge.micro.export.self_test_values import (
    CANDIDATE_CASES,
    SelfTestValues,
    values_from_litert,
    values_from_micro,
)
from litegauge.micro.firmware_feed import firmware_feed
from litegauge.model.entry import select
from litegauge.model.file import Model
from litegauge.options.keywords import InputOptions
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.tensors.feed import Feed
from litegauge.units import listed, size

MAX_SELF_TEST_BYTES = 8 * 2**20  # Of its inputs and its expected outputs.

_ESTIMATED_TOLERANCE = Notice(
    "estimated-tolerance",
    "The self-test's outputs come from LiteRT, which rounds unlike TFLite Micro, so its "
    "tolerance is an estimate. For a strict one, export where the micro wheel is installed.",
)


@dataclass(frozen=True)
class SelfTestOutcome:
    """The self-test's values, or a warning that says why there are none."""

    values: SelfTestValues | None = None
    warnings: list[Notice] = field(default_factory=list)
    feed: Feed | None = None  # If it got as far as making inputs.


def make_self_test(
    model: Model, options: InputOptions, config: RuntimeConfig, *, is_blocked: bool, on_micro: bool
) -> SelfTestOutcome:
    """Run the model for its self-test: `on_micro` if that can run it here, and else on LiteRT.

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
    try:
        values = values_from_micro(config, feed) if on_micro else values_from_litert(config, feed)
    except RunError as error:
        if on_micro:
            raise feed.explain(error) from None
        return _none_because(error.message, feed)
    warnings = [] if on_micro else [_ESTIMATED_TOLERANCE]
    if values.is_weak:
        message = (
            f"For this input, the values of {listed(feed.entry.outputs, 3)} are all alike, so the "
            "self-test shows little. Give a real input with --inputs."
        )
        warnings.append(Notice("weak-self-test", message))
    return SelfTestOutcome(values, warnings, feed)


def _none_because(reason: str, feed: Feed | None = None) -> SelfTestOutcome:
    warning = Notice("no-self-test", f"There is no self-test: {reason}.")
    return SelfTestOutcome(None, [warning], feed)
