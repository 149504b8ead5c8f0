"""inputs: valid, repeatable values for a model's inputs."""

from typing import TYPE_CHECKING

from litegauge.accuracy.cases import CasesResult, Destination
from litegauge.errors import check_keywords
from litegauge.files import PathLike
from litegauge.model.file import Model, ModelLike
from litegauge.session.host import local_host
from litegauge.session.progress import progress
from litegauge.tensors.feed import Feed, InputInfo, InputOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class InputsResult(CasesResult, frozen=True, kw_only=True):
    """Each input with the range that it was drawn from, and why."""

    inputs: list[InputInfo]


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
    check_keywords("inputs", options, [*InputOptions.__annotations__, "output", "cases"])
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
        host=local_host(),
        warnings=feed.warnings,
        file=destination.file,
        cases=feed.count,
        inputs=feed.inputs,
    )
    destination.attach(result)
    return result
