"""The topics of a report. Each has a section, and is named after the kind of result in it."""

from typing import NamedTuple

from litegauge.results.records import Result
from litegauge.timing.profile.result import ProfileResult

ESTIMATE = "estimate"  # A profile that was estimated for a microcontroller, and not measured.


class Heading(NamedTuple):
    """A section's title, and what a newcomer must know to read the section."""

    title: str
    introduction: str = ""


HEADINGS = {
    "bench": Heading(
        "Latency",
        "The time of one inference. A backend is a runtime with one set of kernels: xnnpack is "
        "LiteRT's default, builtin is LiteRT without XNNPACK, and micro is TFLite Micro. One run "
        "in a hundred is slower than p99.",
    ),
    "profile": Heading(
        "Time by op",
        "This is a measurement of its own, so its time for the whole model may differ from the "
        "latency.",
    ),
    ESTIMATE: Heading(
        "Estimated time by op",
        "Nothing ran on a microcontroller for these times: they come from a table of cycle counts.",
    ),
    "diff": Heading(
        "Agreement of the outputs",
        "The same inputs go through each backend and through a trusted one, the base.",
    ),
    "fit": Heading(
        "Memory on a microcontroller",
        "TFLite Micro keeps all of a model's working memory in one block of RAM, the arena. Its "
        "size depends on the target, which is a core with one set of kernels, and differs on a "
        "computer.",
    ),
    "evaluate": Heading("On labelled data"),
    "inspect": Heading("Inputs and outputs"),
    "check": Heading("Models"),
    "problems": Heading("What did not pass"),
    "changes": Heading("Changes"),
}
# If a microcontroller is named, all that is about it comes before the computer's own times.
DEVICE_FIRST = (ESTIMATE, "fit", "diff", "evaluate")


def topic_of(result: Result) -> str:
    """Name the topic to which a result belongs."""
    return ESTIMATE if isinstance(result, ProfileResult) and result.estimate else result.kind
