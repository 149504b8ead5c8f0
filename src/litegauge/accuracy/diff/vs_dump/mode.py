"""Check the tensors that a device dumped against a base.

In each case, the base runs the model op by op. Wherever the dump holds an op's output, the two
are compared, and the base goes on from the dump's values. So each dumped tensor is judged by
what the dumped tensors before it should give, and errors do not carry over.

Between two dumped tensors there may be many ops, over which rounding adds up. The other backends
take the same steps as the base, to show how far correct kernels can drift apart there.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from litegauge.accuracy.diff.base_fallback import blaming_base, with_first_usable_base
from litegauge.accuracy.diff.input_check import InputCheck
from litegauge.accuracy.diff.mode import BackendRequest, Outcome, Setup
from litegauge.accuracy.diff.op_runner import CaseRun, OpRunner
from litegauge.accuracy.diff.vs_dump.dump import Dump
from litegauge.accuracy.diff.vs_dump.dump_check import DumpCheck
from litegauge.accuracy.diff.vs_dump.other_backends import OtherBackends
from litegauge.session.config import RuntimeConfig


def compare_dump(setup: Setup, request: BackendRequest, dump: Dump) -> Outcome:
    """Compare a dump with the first base that runs the model."""
    compare = partial(_compare_with_base, setup, request, dump)
    return with_first_usable_base(_bases(request), compare)


def _bases(request: BackendRequest) -> Sequence[RuntimeConfig]:
    if request.base:
        return [request.base]
    return request.named[:1] or request.usual_bases()


def _other_configs(request: BackendRequest, base: RuntimeConfig) -> list[RuntimeConfig]:
    configs: list[RuntimeConfig] = []
    for config in (*request.named, *request.usual_bases()):
        if config != base and config not in configs:
            configs.append(config)
    return configs


def _compare_with_base(
    setup: Setup, request: BackendRequest, dump: Dump, base_config: RuntimeConfig
) -> Outcome:
    configs = _other_configs(request, base_config)
    input_check = InputCheck(setup.feed)
    with ExitStack() as stack:
        base = stack.enter_context(OpRunner(base_config, setup.model))
        others = stack.enter_context(OtherBackends(configs, setup.model))
        # Only a run tells the tensors' shapes, and with them how many cases the dump holds.
        base_run = _run_base(setup, base, 0)
        dumped = dump.split_into_cases(base_run.activations, setup.feed)
        setup = replace(setup, feed=setup.feed.with_count(dumped.count))
        check = DumpCheck(setup, dump.label, base, others)
        for number in range(dumped.count):
            if number > 0:
                base_run = _run_base(setup, base, number)
            with blaming_base(base, setup.feed, number):
                check.run_case(base_run, dumped.case(number, base_run.activations))
            if not base.cut_short:
                input_check.add(base_run.outputs)
        with blaming_base(base, setup.feed):
            base.session.close()
    return Outcome(
        mode="expected",
        base=base_config,
        configs=configs,
        case_count=dumped.count,
        recordings=[check.finish()] if check.has_results else [],
        skipped=others.skipped,
        warnings=[*dump.warnings, *input_check.warnings()],
    )


def _run_base(setup: Setup, base: OpRunner, number: int) -> CaseRun:
    with blaming_base(base, setup.feed, number):
        case = setup.case(number)
        outputs = base.run_model(case)
        return CaseRun(number, case, outputs, base.run_op_by_op())
