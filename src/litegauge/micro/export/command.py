"""export: the source files that firmware needs to run a model."""

from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from litegauge import files
from litegauge.hardware.boards import Board
from litegauge.hardware.choice import choose_targets
from litegauge.hardware.targets import Target
from litegauge.micro.export.folder import check_destinations, check_size, make_folders, write_files
from litegauge.micro.export.result import ExportResult
from litegauge.micro.export.self_test import SelfTestOutcome, make_self_test
from litegauge.micro.export.sources import Sources
from litegauge.micro.firmware_feed import files_to_keep
from litegauge.micro.fit.analysis import Analysis, analyze, micro_config
from litegauge.micro.fit.result import TargetFit
from litegauge.model.analysis.state import resource_variables
from litegauge.model.file import Model, ModelLike
from litegauge.model.formats import c_writer
from litegauge.options.keywords import InputOptions
from litegauge.options.signature import shared_options
from litegauge.results.records import Notice
from litegauge.session.machine import local_machine

if TYPE_CHECKING:
    from typing_extensions import Unpack


@shared_options(InputOptions)
def export(
    model: ModelLike,
    output: files.PathLike,
    *,
    target: str | None = None,
    board: str | None = None,
    external_variables: bool = False,
    name: str | None = None,
    force: bool = False,
    timeout: float | str | None = None,
    **options: "Unpack[InputOptions]",
) -> ExportResult:
    """Write C and C++ files with a model's array, arena size, op resolver and self-test.

    Args:
        model: A path, "sample:NAME", flatbuffer bytes or a Model.
        output: The folder to write into. It is made if it does not exist.
        target: The microcontroller build to size the arena for. By default, the one of cortex-m4,
            cortex-m4-cmsis and cortex-m55-cmsis that runs the model and needs the most.
        board: One of `boards()`. It sets the target, and a warning says if it is too small.
        external_variables: Leave the table of resource variables out of the arena, as for `fit`.
        name: What the names of the files and the identifiers start with. By default, the name of
            the model's file.
        force: Write the files even if the model is blocked.
        timeout: The limit for one load or one invoke, in seconds or as text like "500ms".

    Returns:
        The files and their figures. If nothing was written, its `exit_code` is 1.

    Raises:
        UsageError: An argument is bad, or a file cannot be read or written.
        RunError: TFLite Micro fails on the self-test's input.
    """
    choice = choose_targets(target, board=board)
    config = micro_config(timeout)
    opened = Model(model)
    check_size(opened)
    sources = Sources(opened, c_writer.identifier(name or PurePath(opened.name).stem))
    kept_files = files_to_keep(model, opened, options)
    check_destinations(Path(output), sources.file_names, kept_files)
    analysis = analyze(
        opened,
        choice.computed,
        config,
        options=options,
        external_variables=external_variables,
        judged=choice.judged,
    )
    unblocked = analysis.unblocked(choice.judged)
    target_name, fit = _largest_arena(analysis, unblocked or list(choice.judged))

    test = SelfTestOutcome()
    paths = []
    if unblocked or force:
        test = make_self_test(opened, options, config, analysis, is_blocked=not unblocked)
        texts = sources.data(target_name, fit, external_variables=external_variables)
        texts |= sources.resolver()
        stale = []
        if test.values:
            texts |= sources.self_test(test.values)
        else:
            stale = sources.self_test_names  # An earlier export's would fail on a sound device.
        make_folders(Path(output), sources.file_names, kept_files)
        paths = write_files(Path(output), texts, stale)

    settings = {
        "target": choice.name,
        "board": choice.settings["board"],
        "external_variables": external_variables,
        "name": name,
        "force": force,
        "timeout_s": config.timeout,
    }
    return ExportResult(
        model=opened.info,
        settings=settings | (test.feed.settings if test.feed else {}),
        host=local_machine(),
        warnings=[*analysis.warnings, *test.warnings, *_board_warnings(choice.board, opened, fit)],
        files=paths,
        name=sources.stem,
        target=target_name,
        min_arena_bytes=fit.min_arena_bytes,
        recommended_arena_bytes=fit.recommended_arena_bytes,
        exact=fit.exact,
        registrations=sources.registrations,
        resource_variables=resource_variables(opened.graph),
        self_test=test.values.summary if test.values else None,
        blockers=analysis.blockers_on(choice.judged),
        searched_targets=tuple(each.name for each in choice.computed),
    )


def _board_warnings(board: Board | None, model: Model, fit: TargetFit) -> Iterator[Notice]:
    if board is None:
        return
    needs = [
        ("arena", fit.recommended_arena_bytes, "internal RAM", board.ram_bytes),
        ("model", model.size_bytes, "flash", board.flash_bytes),
    ]
    for part, needed, memory, capacity in needs:
        if needed and capacity and needed > capacity:
            yield Notice(
                "over-board",
                f"The {part} takes {needed:,} bytes, but {board.name} has {capacity:,} of "
                f"{memory}. See 'litegauge fit --board {board.name}'.",
            )


def _largest_arena(analysis: Analysis, targets: list[Target]) -> tuple[str, TargetFit]:
    fits = {target.name: analysis.target_fit(target) for target in targets}
    largest = max(fits, key=lambda name: fits[name].min_arena_bytes or 0)
    return largest, fits[largest]
