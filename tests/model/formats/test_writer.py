"""Reading and rewriting a public model changes no output."""

import pytest
from support import MICRO

from litegauge import Model, RunError
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import RestartingSession
from litegauge.tensors.feed import Feed


def outcome(sessions, model):
    """The model's outputs as plain values, or the message with which the runtime refused it."""
    session = sessions.current()
    feed = Feed(model)
    try:
        (outputs,) = session.load(feed.entry).run(list(feed))
    except RunError as error:
        return error.message
    return [(each.dtype, each.shape, each.tolist()) for each in outputs]


@pytest.mark.parametrize("backend", ["xnnpack", MICRO])
def test_a_rewritten_model_gives_the_same_outputs_or_the_same_refusal(shared, backend):
    paths = [path for path in (shared / "models").iterdir() if path.suffix in (".tflite", ".bin")]
    ran = 0
    with RestartingSession(RuntimeConfig(backend)) as sessions:
        for path in sorted(paths):
            if (path.stem, backend) == ("keyword_scrambled_8bit", "xnnpack"):
                continue  # It corrupts LiteRT's heap.
            model = Model(path)
            rewritten = Model(bytes(Model.from_graph(model.graph)))
            before = outcome(sessions, model)
            assert outcome(sessions, rewritten) == before, path.name
            if isinstance(before, list):
                ran += 1
    assert ran >= 15
