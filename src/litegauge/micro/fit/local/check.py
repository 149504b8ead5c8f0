"""Check the blockers that the rules predict, by running the model on this machine."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from litegauge.errors import RunError
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.arena.placed_ops import PlacedOp
from litegauge.micro.fit.blockers import SingleBlocker
from litegauge.micro.fit.local.arena_search import Prober
from litegauge.micro.fit.local.op_check import (
    RAN,
    OpChecker,
    Verdict,
    cause_of,
    feed_if_possible,
    may_be_the_values,
)
from litegauge.micro.fit.local.other_inputs import find_inputs_that_run
from litegauge.model.dtypes import Array
from litegauge.model.entry import select
from litegauge.model.file import Model
from litegauge.options.keywords import InputOptions
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import RestartingSession
from litegauge.tensors.feed import Feed
from litegauge.units import listed

MAX_SEARCH_OPS = 2_000  # The search loads a model many times, and each load is quadratic in them.


@dataclass(frozen=True)
class LocalCheck:
    """What is known after a run on the tflite-micro package."""

    blockers: list[SingleBlocker]  # The predicted ones, confirmed or dropped, and any new ones.
    warnings: tuple[Notice, ...] = ()
    case: list[Array] | None = None  # Inputs on which the whole model ran.
    min_arena_bytes: int | None = None

    @property
    def is_blocked(self) -> bool:
        """Whether some blocker stops the package."""
        return any(blocker.stops_package for blocker in self.blockers)

    def with_warning(self, code: str, message: str) -> "LocalCheck":
        """Return a copy with one more warning."""
        return replace(self, warnings=(*self.warnings, Notice(code, message)))


def check_locally(
    sessions: RestartingSession,
    model: Model,
    allocator: Allocator,
    predicted: list[SingleBlocker],
    options: InputOptions,
) -> LocalCheck:
    """Run the model on generated inputs, and each op alone that may be at fault.

    A model that runs on no inputs, not even those that `options` choose, ends up with a blocker.
    """
    prober = Prober(sessions)
    feed = feed_if_possible(model)
    case = feed.case(0) if feed else None
    error = prober.failure_or_timeout(select(model), case)
    # No op that is refused can explain a timeout, and each slow one would time out again.
    suspects = allocator.ops if error and error.kind != "timeout" else _testable_ops(predicted)
    checker = OpChecker(prober, model, allocator, sessions.config.timeout)
    try:
        check = _check_ops(checker, suspects, predicted)
    except RunError as interruption:
        check = _stopped(LocalCheck(predicted), interruption)
    if error:
        return _account_for(error, check, feed, options, sessions.config)
    return replace(check, case=case)


def _stopped(check: LocalCheck, error: RunError) -> LocalCheck:
    message = f"The check on this machine stopped: {error.message}. {error.hint}"
    return check.with_warning("not-run", message.strip())


def _testable_ops(blockers: list[SingleBlocker]) -> list[PlacedOp]:
    return [blocker.op for blocker in blockers if blocker.op and blocker.is_testable]


def _check_ops(
    checker: OpChecker, suspects: list[PlacedOp], predicted: list[SingleBlocker]
) -> LocalCheck:
    """Run the suspects alone, and confirm, drop or add blockers by what becomes of them."""
    blocked = {blocker.op for blocker in predicted if blocker.op and blocker.stops_package}
    verdicts = checker.verdicts(suspects, blocked)
    blockers = []
    newly_supported = []
    for blocker in predicted:
        op = blocker.op
        if op is None or op not in verdicts:
            blockers.append(blocker)
        elif verdicts[op] != RAN:
            blockers.append(replace(blocker, is_confirmed=blocker.stops_package))
        elif not blocker.is_testable:
            blockers.append(blocker)
        elif checker.is_called(op):
            newly_supported.append(op)
    blockers += _unpredicted(verdicts, blocked)

    check = LocalCheck(blockers)
    if not newly_supported:
        return check
    return check.with_warning(
        "newer-kernel",
        f"The installed TFLite Micro runs {listed(newly_supported, 3)}, which older versions do "
        "not. Build your firmware from a version at least as new.",
    )


def _unpredicted(
    verdicts: Mapping[PlacedOp, Verdict], blocked: set[PlacedOp]
) -> Iterator[SingleBlocker]:
    fix = "Change the op's types, shapes or options to ones that its kernel takes."
    for op, verdict in verdicts.items():
        if verdict.failure and op not in blocked:
            yield SingleBlocker("refused", op, verdict.failure, fix, is_confirmed=True)


def _account_for(
    error: RunError,
    check: LocalCheck,
    feed: Feed | None,
    options: InputOptions,
    config: RuntimeConfig,
) -> LocalCheck:
    """Put the whole model's failure down to its blockers, or its inputs, or else a new blocker."""
    if check.is_blocked and error.kind == "timeout":
        return check
    if check.is_blocked:
        # A blocker without an op has no slice to try, so this failure is what confirms it.
        blockers = [
            each if each.op else replace(each, is_confirmed=True) for each in check.blockers
        ]
        return replace(check, blockers=blockers)
    are_inputs_suspect = feed is not None and may_be_the_values(feed, error)
    other = find_inputs_that_run(config, feed, options) if feed and are_inputs_suspect else None
    if other is None:
        blocker = _failed_run(error, tried_other_inputs=are_inputs_suspect)
        return replace(check, blockers=[*check.blockers, blocker])
    return replace(check, case=other.case).with_warning(
        "not-run",
        f"{error.message}. The model does run on {other.words}, so the generated values were "
        "the cause. Try real ones with 'litegauge run --backend micro'.",
    )


def _failed_run(error: RunError, *, tried_other_inputs: bool) -> SingleBlocker:
    if error.kind == "timeout":
        code = "timeout"
        fix = (
            "If the model is only slow, raise --timeout. Otherwise look for a loop without an end."
        )
    else:
        code = "refused"
        fix = "Run 'litegauge inspect' for defects, and export the model again."
    problem = cause_of(error)
    if tried_other_inputs:
        problem += "; other inputs did not make it run"
        fix += (
            " If it runs only on inputs like your own, give those to export and shrink as "
            "--inputs, and use fit with --no-run."
        )
    return SingleBlocker(code, None, problem, fix, is_confirmed=True)


def with_smallest_arena(check: LocalCheck, sessions: RestartingSession, model: Model) -> LocalCheck:
    """Add this machine's smallest arena, if the model ran here and is not too long to search."""
    if check.case is None or check.is_blocked:
        return check
    op_count = sum(len(subgraph.operators) for subgraph in model.graph.subgraphs)
    if op_count > MAX_SEARCH_OPS:
        return check.with_warning(
            "not-searched",
            "The model ran on this machine, but its smallest arena here was not searched for: it "
            f"has {op_count:,} ops, and the limit is {MAX_SEARCH_OPS:,}. The targets' figures "
            "stand.",
        )
    prober = Prober(sessions)
    try:
        return replace(check, min_arena_bytes=prober.smallest_arena(select(model), check.case))
    except RunError as error:
        return _stopped(check, error)
