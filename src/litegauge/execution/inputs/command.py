"""inputs: valid, repeatable values for a model's inputs."""

from typing import TYPE_CHECKING

from litegauge.execution.destination import Destination
from litegauge.execution.inputs.result import InputsResult
from litegauge.files import PathLike
from litegauge.model.file import Model, ModelLike
from litegauge.options.keywords import InputOptions
from litegauge.options.signature import shared_options
from litegauge.progress import progress
from litegauge.session.machine import local_machine
from litegauge.tensors.feed import Feed

if TYPE_CHECKING:
    from typing_extensions import Unpack


@shared_options(InputOptions)
def inputs(
    model: ModelLike,
    output: PathLike | None = None,
    *,
    cases: int | None = None,
    **options: "Unpack[InputOptions]",
) -> InputsResult:
    """Generate inputs that a model's ops accept, and write or return them.

    Given inputs are checked and passed on, so this also converts between tensor file formats.

    Args:
        model: A path, the bytes of a .tflite file, a `Model`, or "sample:NAME".
        output: The file for the inputs: .npz, .npy, .csv, .tsv, .txt, .bin or .raw. Without it
            they are kept in the result's `arrays`.
        cases: How many sets of inputs to make (default: as many as are given, or else 1).

    Returns:
        A description of each input, with the range that it was drawn from and why.

    Raises:
        UsageError: An option, the model or a file cannot be used.
    """
    feed = Feed(Model(model), cases=cases, **options)
    types = {each.name: each.type for each in feed.inputs}
    destination = Destination(output, model, feed, types, feed.shapes)
    with destination.open() as add:
        for number, case in enumerate(feed):
            progress("Generating inputs", number, feed.count)
            add(case)
    result = InputsResult(
        model=feed.entry.model.info,
        settings=feed.settings,
        host=local_machine(),
        warnings=feed.warnings,
        file=destination.file,
        cases=feed.count,
        inputs=feed.inputs,
    )
    destination.attach(result)
    return result
