"""Check on the tflite-micro package that a plan leaves a model's outputs as they were."""

from litegauge.errors import RunError
from litegauge.micro.streaming import repeat_until_settled
from litegauge.model.entry import select
from litegauge.model.file import Model
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.tensors.feed import Feed


def has_same_outputs(planned: Model, feed: Feed, config: RuntimeConfig) -> bool:
    """Whether `planned` gives the very bytes that the feed's own model gives, in every case.

    Both models keep their state from one case to the next, as they do in firmware.
    """
    with open_session(config) as session:
        try:
            base = session.load(feed.entry)
            test = session.load(select(planned))
            for case in feed:
                base_outputs = repeat_until_settled(base, case).outputs
                test_outputs = repeat_until_settled(test, case).outputs
                pairs = zip(base_outputs, test_outputs, strict=True)
                if any(before.tobytes() != after.tobytes() for before, after in pairs):
                    return False
        except RunError as error:
            raise feed.explain(error) from None
    return True
