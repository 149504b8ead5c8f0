import csv

from litegauge import Model
from litegauge.hardware.code_size import code_size
from litegauge.hardware.targets import TARGETS
from litegauge.model.graph import Graph, Operator, Subgraph

CMSIS = TARGETS["cortex-m4-cmsis"]


def graph_of(*subgraphs):
    operators = [tuple(Operator(name, (), ()) for name in names) for names in subgraphs]
    return Graph(tuple(Subgraph((), each, (), ()) for each in operators))


def test_the_code_is_within_5_percent_of_linked_images(shared):
    with (shared / "reference/flash-truth.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) > 60
    for row in rows:
        found = code_size(Model(shared / row["file"]).graph, TARGETS[row["target"]], row["build"])
        assert 0.995 <= found.total_bytes / int(row["bytes"]) <= 1.05, row


def test_code_that_ops_share_counts_once_over_all_subgraphs():
    def size(*subgraphs):
        return code_size(graph_of(*subgraphs), CMSIS, "default").total_bytes

    assert size([]) == 22_620
    assert size(["ARG_MAX"]) == 22_620 + 1_820 + 180
    assert size(["ARG_MAX", "ARG_MAX"], ["ARG_MIN"]) == size(["ARG_MAX"]) + 180


def test_an_unmeasured_op_or_target_does_not_count_as_zero():
    found = code_size(graph_of(["ARG_MAX", "FLOOR", "*"]), CMSIS, "default")
    assert found.total_bytes is None
    assert found.known_bytes == 24_620
    assert "FLOOR" in found.unmeasured_ops
    assert code_size(graph_of(["ARG_MAX"]), TARGETS["esp32"], "default") is None
