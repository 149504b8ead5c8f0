"""The `diff` function: check the arguments, choose the cases, and run one of the modes."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from litegauge.accuracy.backend_choice import base_config, named_configs, runtime_settings
from litegauge.accuracy.diff.case_count import default_case_count
from litegauge.accuracy.diff.mode import BackendRequest, Outcome, Setup
from litegauge.accuracy.diff.result import DiffResult
from litegauge.accuracy.diff.sliced_model import SlicedModel
from litegauge.accuracy.diff.summary import summarize
from litegauge.accuracy.diff.vs_backends.mode import compare_backends
from litegauge.accuracy.diff.vs_dump.dump import Dump, DumpLike
from litegauge.accuracy.diff.vs_dump.mode import compare_dump
from litegauge.accuracy.diff.vs_model.mode import compare_models
from litegauge.accuracy.diff.vs_model.model_pair import ModelPair
from litegauge.accuracy.reproducer import check_folder
from litegauge.errors import UsageError
from litegauge.files import PathLike, path_text
from litegauge.model.entry import Entry, select
from litegauge.model.file import Model, ModelLike
from litegauge.numerics.tolerance import tolerance_settings, user_tolerance
from litegauge.options.keywords import ManyRunOptions
from litegauge.options.signature import shared_options
from litegauge.options.values import input_options
from litegauge.session.slice_runner import MAX_OPERATORS
from litegauge.session.state_warnings import is_audio_stream
from litegauge.tensors.feed import Feed
from litegauge.tensors.input_shapes import open_shape

if TYPE_CHECKING:
    from typing_extensions import Unpack


@shared_options(ManyRunOptions)
def diff(
    model: ModelLike,
    other: ModelLike | None = None,
    *,
    base: str | None = None,
    expected: DumpLike | None = None,
    cases: int | None = None,
    stateful: bool = False,
    strict: bool = False,
    atol: float | None = None,
    rtol: float | None = None,
    reproducer: PathLike | None = None,
    **options: "Unpack[ManyRunOptions]",
) -> DiffResult:
    """Find the first op at which backends, two models or a device disagree.

    The model runs on a base backend, and is compared op by op with itself on other backends, with
    `other`, or with `expected`. The options that choose a backend apply to those under test.

    Args:
        model: A .tflite file's path, its bytes, or a `Model`.
        other: A second model, such as the quantized one, to compare on the same inputs.
        base: The trusted backend, which runs on this machine and on one thread. By default it is
            "reference", or the next that takes the model. With `other` or `expected`, the first
            backend under test is the default base, if one is named and it is no board.
        expected: The outputs and any other tensors that a device computed: a file, a mapping from
            names to arrays, or the outputs' arrays in order.
        cases: The number of cases. By default, all that are given, or up to 20 generated ones.
        stateful: Carry the model's state from each case to the next, instead of resetting it.
        strict: Allow no difference at all.
        atol: The absolute tolerance, in stored values. It replaces the defaults.
        rtol: The tolerance relative to each of the base's values. It replaces the defaults.
        reproducer: A folder in which to write the first mismatch as a model, a pytest file and
            C arrays.

    Returns:
        The verdict, the first op at fault, and the errors of every op and output. A mismatch is
        a result and not an exception.

    Raises:
        UsageError: An option is wrong, or a file is unusable or does not fit the model.
        RunError: The base cannot run the model, or nothing could be compared with it.
    """
    if other is not None and expected is not None:
        raise UsageError("a second model and --expected are two comparisons", "Run each alone.")
    named = named_configs(options)
    if expected is not None and any(config.port for config in named):
        raise UsageError("--port and --expected are two comparisons", "Run each alone.")
    tolerance = user_tolerance(strict, atol, rtol)
    chosen_base = base_config(base, options)
    signature = options.get("signature")
    entry = select(Model(model), signature)
    other_model = None if other is None else Model(other)
    pair = None if other_model is None else ModelPair(entry, select(other_model, signature))
    _check_op_count(entry)
    if pair:
        _check_op_count(pair.second.entry)
    dump = None if expected is None else Dump(entry, expected, cases, options.get("quantize"))
    # A dump sets the count itself, but only once the first case has shown its tensors' shapes.
    default_cases = 1 if dump else default_case_count(entry, named)
    feed = _feed(entry, pair, cases, default_cases, options)
    if reproducer is not None:
        check_folder(reproducer, model, other, expected, *feed.files)

    request = BackendRequest(options, chosen_base if base else None, named)
    stateful = stateful or is_audio_stream(feed)
    setup = Setup(SlicedModel(entry, feed.shapes, stateful), feed, tolerance)
    # A damaged scale or a wild input gives NaNs and infinities, which the result reports itself.
    with np.errstate(all="ignore"):
        outcome = _compare(setup, request, pair, dump)

    settings = _settings(options, setup, outcome, expected) | tolerance_settings(strict, tolerance)
    return summarize(outcome, setup, other_model, settings, reproducer)


def _compare(
    setup: Setup, request: BackendRequest, pair: ModelPair | None, dump: Dump | None
) -> Outcome:
    if pair:
        return compare_models(setup, request, pair)
    if dump:
        return compare_dump(setup, request, dump)
    return compare_backends(setup, request)


def _check_op_count(entry: Entry) -> None:
    count = len(entry.subgraph.operators)
    if count > MAX_OPERATORS:
        raise UsageError(f"{entry.model.name} has {count:,} ops; the limit is {MAX_OPERATORS:,}")


def _feed(
    entry: Entry,
    pair: ModelPair | None,
    cases: int | None,
    default_cases: int,
    options: ManyRunOptions,
) -> Feed:
    feed_options = input_options(options)
    if pair:
        feed_options["range"] = pair.input_ranges(feed_options)
    # TFLite Micro cannot resize, so rows given for an open batch dimension are cases.
    resizable = any(-1 in open_shape(port)[1:] for port in entry.inputs)
    return Feed(
        entry.model,
        cases=cases,
        default_cases=default_cases,
        resizable=resizable,
        twin=pair.second.entry.model if pair else None,
        **feed_options,
    )


def _settings(
    options: Mapping[str, Any], setup: Setup, outcome: Outcome, expected: DumpLike | None
) -> dict[str, Any]:
    return {
        **runtime_settings(options),
        **setup.feed.settings,
        "base": outcome.base.backend,
        "backend": list(dict.fromkeys(config.backend for config in outcome.configs)),
        "expected": path_text(expected) if isinstance(expected, str | os.PathLike) else None,
        "stateful": setup.model.stateful,
    }
