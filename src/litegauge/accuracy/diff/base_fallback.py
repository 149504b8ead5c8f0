"""Fall back to the next base when one turns the model down."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from litegauge.accuracy.diff.mode import Outcome
from litegauge.accuracy.diff.op_runner import OpRunner
from litegauge.errors import BackendError, RunError, reworded
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.tensors.feed import Feed


class BaseFailed(Exception):
    """The base gave no values to compare with.

    Args:
        error: The runtime's failure.
        runner: The runner that failed.
        feed: The cases. Generated inputs may be the cause.
        number: The case in which it failed.
    """

    def __init__(self, error: RunError, runner: OpRunner, feed: Feed, number: int) -> None:
        if number > 0:
            error = reworded(error, f"case {number + 1:,} of {feed.count:,}: {error.message}")
        self.runner = runner
        self.error = feed.explain(error)
        # It turned the model down without crashing, so another base may take it.
        self.is_refusal = runner.session.alive and number == 0


@contextmanager
def blaming_base(base: OpRunner, feed: Feed, number: int = 0) -> Iterator[None]:
    """Turn a RunError in the block, which works on the case `number`, into BaseFailed."""
    try:
        yield
    except RunError as error:
        raise BaseFailed(error, base, feed, number) from None


def with_first_usable_base(
    bases: Sequence[RuntimeConfig], compare: Callable[[RuntimeConfig], Outcome]
) -> Outcome:
    """Call `compare` with each base in turn, until one accepts the model.

    Raises:
        RunError: Every base refused the model, one failed in another way, or nothing was compared.
    """
    refusals: list[RunError] = []
    for base in bases:
        try:
            outcome = compare(base)
        except BackendError as error:
            # A fallback may not be installed, or may not take the shapes.
            if not refusals or error.backend != base.backend:
                raise
            continue
        except BaseFailed as failure:
            if not failure.is_refusal:
                raise failure.error from None
            refusals.append(failure.error)
            continue
        if not outcome.recordings:
            raise _nothing_compared(outcome)
        if not refusals:
            return outcome
        return replace(outcome, warnings=[*outcome.warnings, _other_base(base, refusals[0])])
    raise refusals[0]


def _other_base(base: RuntimeConfig, refusal: RunError) -> Notice:
    message = f"The base is {base.label}, because {refusal.message}"
    return Notice("other-base", f"{message.rstrip('.')}.")


def _nothing_compared(outcome: Outcome) -> RunError:
    if not outcome.skipped:
        return RunError(
            "nothing was compared: no case gave an output that an op computes",
            "A streaming model needs --stateful and enough --cases.",
        )
    first_reason, *other_reasons = [skipped.reason for skipped in outcome.skipped]
    return RunError(
        f"nothing was compared with {outcome.base.label}: {first_reason}",
        "\n".join(other_reasons) or "Choose another --backend.",
    )
