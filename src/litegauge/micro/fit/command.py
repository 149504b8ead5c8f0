"""fit: will this model run on a microcontroller, and in what RAM, flash and time?"""

from litegauge.hardware.choice import choose_targets
from litegauge.micro.fit.analysis import MARGIN_PERCENT, analyze, micro_config
from litegauge.micro.fit.budgets import choose_budgets, judged_fit
from litegauge.micro.fit.layout import planning_steps
from litegauge.micro.fit.on_board import board_config, board_warnings, run_on_board
from litegauge.micro.fit.result import FitResult
from litegauge.micro.resolver import registrations
from litegauge.model.analysis.state import resource_variables
from litegauge.model.file import Model, ModelLike
from litegauge.session.machine import local_machine


def fit(
    model: ModelLike,
    *,
    target: str | None = None,
    board: str | None = None,
    clock: float | str | None = None,
    build: str | None = None,
    max_arena: int | str | None = None,
    max_flash: int | str | None = None,
    max_latency: float | str | None = None,
    external_variables: bool = False,
    no_run: bool = False,
    port: str | None = None,
    baud: int | None = None,
    timeout: float | str | None = None,
) -> FitResult:
    """List all that stops a model on TFLite Micro, and give its arena, flash and estimated time.

    If the tflite-micro package is installed, the model also runs on this machine. That confirms
    the blockers, finds those that no rule predicts, and shows any op that it computes differently
    from LiteRT's reference kernels.

    Args:
        model: A path, "sample:NAME", flatbuffer bytes or a Model.
        target: The one microcontroller build to judge. By default, cortex-m4, cortex-m4-cmsis and
            cortex-m55-cmsis are all judged. The result has the figures of those three either way.
            The name of a chip or a core, such as "nrf52840", stands for its target.
        board: One of `boards()`. It sets the target, the clock and the build, and its RAM and its
            flash are the budgets, unless those are given.
        clock: The processor's clock, in hertz or as text like "64MHz". A latency needs one.
        build: How the firmware is compiled: "default", "release" (no assertions) or "size" (-Os).
        max_arena: The budget for the arena, as bytes or as text like "64KiB".
        max_flash: The budget for the model and the runtime's code together.
        max_latency: The budget for one invoke, in seconds or as text like "100ms". The whole of
            the estimate's range must be within it.
        external_variables: The firmware keeps the table of resource variables outside the arena,
            as ESPHome does.
        no_run: Answer from the model alone, as happens without the tflite-micro package.
        port: Also find the smallest arena on the board at this serial port. The model must run
            there, within any budget for the arena.
        baud: The port's speed (default: 115200).
        timeout: The limit for one load or one invoke, in seconds or as text like "500ms".

    Returns:
        The blockers and each target's figures. Its `exit_code` is 1 if a judged target is blocked,
        or is not known to stay within a budget.

    Raises:
        UsageError: An argument is bad, or the model cannot be read.
        RunError: The process for TFLite Micro cannot be started, or the board does not answer.
    """
    choice = choose_targets(target, board=board, clock=clock, build=build)
    budgets = choose_budgets(choice, max_arena, max_flash, max_latency)
    config = micro_config(timeout)
    at_port = board_config(port, baud, timeout, no_run=no_run)
    model = Model(model)
    on_board = run_on_board(model, at_port) if at_port else None
    analysis = analyze(
        model,
        choice.computed,
        None if no_run else config,
        # This machine's own arena says nothing about a board.
        search=choice.board is None and on_board is None,
        external_variables=external_variables,
        judged=choice.judged,
    )
    targets = {
        each.name: judged_fit(model, analysis, each, choice, budgets) for each in choice.computed
    }
    settings = {
        **choice.settings,
        **budgets.settings,
        "external_variables": external_variables,
        "no_run": no_run,
        "port": port,
        "baud": baud,
        "timeout_s": config.timeout,
    }
    return FitResult(
        model=model.info,
        settings=settings,
        host=local_machine(),
        warnings=[*analysis.warnings, *board_warnings(on_board)],
        blockers=analysis.blockers_on(choice.computed),
        targets=targets,
        margin_percent=MARGIN_PERCENT,
        basis=" ".join(dict.fromkeys(each.basis for each in choice.judged)),
        host_min_arena_bytes=analysis.local_min_arena_bytes,
        registrations=registrations(model.graph),
        resource_variables=resource_variables(model.graph),
        operators=planning_steps(analysis.allocator),
        notes=analysis.notes,
        board=choice.board,
        on_board=on_board,
    )
