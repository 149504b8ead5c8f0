"""Compare two models on the same inputs, layer by layer.

First the models' inputs, outputs and ops are matched, which gives the pairs of tensors that both
compute. The model with the coarser quantization runs as it is. The more precise one runs op by
op, and goes on from the coarse one's values at every pair, so that each difference belongs to
the layer at which it shows.

Where the two store a layer alike, it must agree as it would on two backends. Where they quantize
it differently, the error of each channel must be no more than quantization explains. The weights
and biases of matched ops are compared too, since no case may show that they differ.

The first model runs on the base, and the second on each backend under test.
"""

from collections.abc import Iterator
from functools import partial

from litegauge.accuracy.diff.base_fallback import BaseFailed, with_first_usable_base
from litegauge.accuracy.diff.input_check import InputCheck
from litegauge.accuracy.diff.mode import BackendRequest, Outcome, Setup
from litegauge.accuracy.diff.op_runner import CaseRun, OpRunner
from litegauge.accuracy.diff.sliced_model import SlicedModel
from litegauge.accuracy.diff.vs_model.model_check import ModelCheck
from litegauge.accuracy.diff.vs_model.model_pair import ModelPair
from litegauge.errors import RunError, reworded
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig, sweep_configs
from litegauge.units import listed


def compare_models(setup: Setup, request: BackendRequest, pair: ModelPair) -> Outcome:
    """Compare the pair's second model with its first, which is the setup's."""
    compare = partial(_compare_with_base, setup, request, pair)
    return with_first_usable_base(_bases(request), compare)


def _bases(request: BackendRequest) -> list[RuntimeConfig]:
    """Both models run on the same backend if they can, so that only the models differ."""
    if request.base:
        return [request.base]
    on_computers = [config for config in request.named if not config.port]
    return [*on_computers[:1], *request.usual_bases()]


def _compare_with_base(
    setup: Setup, request: BackendRequest, pair: ModelPair, base: RuntimeConfig
) -> Outcome:
    configs = request.named or sweep_configs({**request.options, "backend": base.backend})
    second_shapes = pair.second_shapes(setup.model.shapes)
    second_model = SlicedModel(pair.second.entry, second_shapes, setup.model.stateful)
    recordings = []
    warnings = []
    for config in configs:
        input_check = InputCheck(setup.feed)  # Each pass sees the same, so the last one warns.
        with OpRunner(base, setup.model) as first, OpRunner(config, second_model) as second:
            check = ModelCheck(setup, pair, first, second)
            try:
                _run_cases(setup, pair, check, input_check)
            except BaseFailed as failure:
                # Another base would not move the second model off a backend that was named.
                if failure.runner is second and request.named:
                    raise failure.error from None
                raise
        if check.has_results:
            recordings.append(check.finish())
            warnings += check.warnings()
    return Outcome(
        mode="models",
        base=base,
        configs=configs,
        case_count=setup.feed.count,
        recordings=recordings,
        skipped=[],
        warnings=[*warnings, *_unpaired_outputs(pair), *input_check.warnings()],
    )


def _run_cases(setup: Setup, pair: ModelPair, check: ModelCheck, input_check: InputCheck) -> None:
    first = check.first
    second = check.second
    number = 0
    suspect = first  # The runner to blame for a failure.
    try:
        for number, case in setup.cases():
            second_case = pair.second_case(case, second.model.shapes)
            second.model.resets = first.model.resets
            suspect = first
            first_outputs = first.run_model(case)
            suspect = second
            second_outputs = second.run_model(second_case)
            if first.cut_short or second.cut_short:
                continue
            input_check.add(first_outputs)
            check.add_outputs(first_outputs, second_outputs)
            check.judge_case(
                first_run=CaseRun(number, case, first_outputs, first.run_op_by_op()),
                second_run=CaseRun(number, second_case, second_outputs, second.run_op_by_op()),
            )
        suspect = first
        first.session.close()
        suspect = second
        second.session.close()
    except RunError as error:
        if second.session.alive and not first.session.alive:
            suspect = first
        if suspect is first or _never_ran(second, number):
            named_error = reworded(error, f"{suspect.model.name}: {error.message}")
            raise BaseFailed(named_error, suspect, setup.feed, number) from None
        check.record_failure(error, number)


def _never_ran(runner: OpRunner, number: int) -> bool:
    """Whether a failure in that case means that the runtime refused the model or did not start."""
    return runner.machine is None or (runner.session.alive and number == 0)


def _unpaired_outputs(pair: ModelPair) -> Iterator[Notice]:
    paired_positions = (
        (pair.first.entry, {ports.first.position for ports in pair.outputs}),
        (pair.second.entry, {ports.second.position for ports in pair.outputs}),
    )
    for entry, positions in paired_positions:
        unpaired = [port for port in entry.outputs if port.position not in positions]
        if unpaired:
            yield Notice("not-compared", f"Only {entry.model.name} has {listed(unpaired)}.")
