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
    """Generate inputs that the model's ops accept, into the file `output` or `result.arrays`.

    Given inputs are checked and passed on, so this also converts between tensor file formats.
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
