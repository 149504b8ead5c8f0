"""export: the source files that firmware needs to run a model."""

from contextlib import ExitStack
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from litegauge import files
from litegauge.errors import RunError, UsageError
from litegauge.files import path_text
from litegauge.micro import invokes
from litegauge.micro.arena.kernel_table import resolver_method
from litegauge.micro.export import self_test as vector
from litegauge.micro.export.result import ExportResult, SelfTest
from litegauge.micro.export.sources import Firmware
from litegauge.micro.fit.analysis import Survey, survey
from litegauge.micro.targets import chosen
from litegauge.model.analysis.state import resource_variables
from litegauge.model.entry import select
from litegauge.model.file import Model, ModelLike
from litegauge.model.formats import c_writer
from litegauge.options.keywords import InputOptions
from litegauge.options.signature import shared_options
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig
from litegauge.session.machine import local_machine
from litegauge.tensors.feed import Feed
from litegauge.units import listed, size

if TYPE_CHECKING:
    from typing_extensions import Unpack

MAX_EXPORT_BYTES = 64 * 2**20  # As source, a model is six times as large.
MAX_VECTOR_BYTES = 8 * 2**20


@shared_options(InputOptions)
def export(
    model: ModelLike,
    output: files.PathLike,
    *,
    target: str | None = None,
    name: str | None = None,
    force: bool = False,
    timeout: float | str | None = None,
    **options: "Unpack[InputOptions]",
) -> ExportResult:
    """Write the model's array, arena size, op resolver and self-test into the folder `output`.

    By default the arena is the largest of the targets that run the model. For a blocked model
    nothing is written, unless `force` is set.
    """
    target = None if target is None else chosen(target)[0]
    config, source = RuntimeConfig.of({"backend": "micro", "timeout": timeout}), model
    model, folder = Model(source), Path(output)
    if model.size_bytes > MAX_EXPORT_BYTES:
        limit = size(MAX_EXPORT_BYTES)
        raise UsageError(f"{model.name} is {size(model.size_bytes)}; the limit is {limit}")
    if not folder.is_dir() and folder.exists():
        raise UsageError(f"cannot write into {output}: it is not a folder", "Give a folder.")
    firmware = Firmware(model, c_writer.identifier(name or PurePath(model.name).stem))
    found = survey(model, config)
    usable, warnings = found.usable(target), list(found.warnings)
    fits = {each: found.target(each) for each in usable or chosen(target)}
    largest = max(fits, key=lambda each: fits[each].min_arena_bytes or 0)
    fit, variables = fits[largest], resource_variables(model.graph)
    methods = {node.op.name: resolver_method(node.op) for node in found.allocator.nodes}
    registrations = sorted(filter(None, methods.values()))

    paths, test, feed = [], None, None
    if usable or force:
        missing = [op for op, method in methods.items() if method is None]
        texts = firmware.data(largest, fit, variables) | firmware.resolver(registrations, missing)
        if obstacle := _obstacle(model, usable):
            warnings.append(Notice("no-self-test", f"There is no self-test: {obstacle}."))
        else:
            feed = invokes.firmware_feed(model, options, vector.CANDIDATES)
            if made := _vector(found, config, feed, warnings):
                texts |= firmware.self_test(feed.entry, made)
                test = _described(feed, made)
        paths = _write(
            folder, firmware.stem, texts, [source, model.path, *(feed.files if feed else ())]
        )
    settings = {"target": target, "name": name, "force": force, "timeout_s": config.timeout}
    return ExportResult(
        model=model.info,
        settings=settings | (feed.settings if feed else {}),
        host=local_machine(),
        warnings=warnings,
        files=paths,
        name=firmware.stem,
        target=largest,
        min_arena_bytes=fit.min_arena_bytes,
        recommended_arena_bytes=fit.recommended_arena_bytes,
        exact=fit.exact,
        registrations=registrations,
        resource_variables=variables,
        self_test=test,
        blockers=found.stopping(chosen(target)),
    )


def _obstacle(model: Model, usable: list[str]) -> str | None:
    entry = select(model)
    total = sum(port.tensor.nbytes for port in (*entry.inputs, *entry.outputs))
    if total > MAX_VECTOR_BYTES:
        return f"it would take {size(total)}, and the limit is {size(MAX_VECTOR_BYTES)}"
    return None if usable else "the model is blocked"


def _vector(
    found: Survey, config: RuntimeConfig, feed: Feed, warnings: list[Notice]
) -> vector.Vector | None:
    try:
        made = (vector.on_micro if found.on_wheel else vector.on_litert)(config, feed)
    except RunError as error:
        if found.on_wheel:
            raise feed.explain(error) from None
        warnings.append(Notice("no-self-test", f"There is no self-test: {error.message}."))
        return None
    if made.backend != "micro":
        message = (
            "The self-test's outputs come from LiteRT, which rounds unlike TFLite Micro, so its "
            "tolerance is an estimate. For a strict one, export where the micro wheel is installed."
        )
        warnings.append(Notice("estimated-tolerance", message))
    if made.is_weak:
        message = (
            f"For this input, the values of {listed(feed.entry.outputs, 3)} are all alike, so the "
            "self-test shows little. Give a real input with --inputs."
        )
        warnings.append(Notice("weak-self-test", message))
    return made


def _described(feed: Feed, made: vector.Vector) -> SelfTest:
    names = (port.name for port in feed.entry.outputs)
    return SelfTest(
        backend=made.backend,
        tolerances=dict(zip(names, made.tolerances, strict=True)),
        size_bytes=sum(values.nbytes for values in (*made.inputs, *made.expected)),
    )


def _write(folder: Path, stem: str, texts: dict[str, str], sources: list[object]) -> list[str]:
    """No file is replaced until all are written."""
    # An earlier export's self-test would now fail on a sound device.
    stale = {f"{stem}_self_test.h", f"{stem}_self_test.cc"} - texts.keys()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in (*texts, *stale):
            files.check_writable(folder / name, *sources)
        with ExitStack() as stack:
            for name, text in texts.items():
                file = stack.enter_context(files.writing(folder / name))
                file.write(text.encode("ascii"))
                file.flush()
        for name in stale:
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"cannot write into {folder}: {error.strerror}") from None
    return [path_text(folder / name) for name in texts]
