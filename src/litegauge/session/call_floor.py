"""A model with no ops, which shows what a runtime costs before it computes anything."""

from functools import cache

import numpy as np

from litegauge.model.entry import Entry, select
from litegauge.model.file import Model
from litegauge.model.graph import Graph, Subgraph, Tensor
from litegauge.session.protocol import LoadedModel, Session


@cache
def empty_model() -> Entry:
    """A model with no ops, whose one input is its output."""
    subgraph = Subgraph((Tensor("x", "float32", (1,)),), operators=(), inputs=(0,), outputs=(0,))
    return select(Model.from_graph(Graph((subgraph,)), "a model with no ops"))


def load_empty(session: Session) -> LoadedModel:
    """Load the model with no ops. Its time is the call floor: what a call from Python costs."""
    loaded = session.load(empty_model(), delegated=False)
    loaded.set_inputs([np.zeros(1, np.float32)])
    return loaded
