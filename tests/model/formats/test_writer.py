"""Reading and rewriting a public model changes no output."""

import pytest
from support import MICRO

from litegauge import Model, RunError
from litegauge.session.config import RuntimeConfig
from litegauge.session.opening import open_session
from litegauge.tensors.feed import Feed


@pytest.mark.parametrize("backend", ["xnnpack", MICRO])
def test_a_rewritten_model_gives_the_same_outputs_or_the_same_refusal(shared, backend):
    paths = [path for path in (shared / "models").iterdir() if path.suffix in (".tflite", ".bin")]
    session, ran = open_session(RuntimeConfig(backend)), 0

    def outcome(model):
        nonlocal session
        session = session if session.alive else open_session(RuntimeConfig(backend))
        feed = Feed(model)
        try:
            (outputs,) = session.load(feed.entry).run(list(feed))
        except RunError as error:
            return error.message
        return [(each.dtype, each.shape, each.tolist()) for each in outputs]

    try:
        for path in sorted(paths):
            if (path.stem, backend) == ("keyword_scrambled_8bit", "xnnpack"):
                continue  # It corrupts LiteRT's heap.
            model = Model(path)
            before = outcome(model)
            assert outcome(Model(bytes(Model.from_graph(model.graph)))) == before, path.name
            ran += isinstance(before, list)
    finally:
        session.kill()
    assert ran >= 15
