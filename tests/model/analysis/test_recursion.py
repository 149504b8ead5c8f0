"""Subgraphs that call each other are found, and others are not."""

from support import codes

import litegauge
from litegauge.testing import Builder


def calling(*callees):
    """Subgraph i calls subgraph callees[i], or none."""
    main = Builder()
    builders = [main, *(main.subgraph() for _ in callees[1:])]
    for b, callee in zip(builders, callees, strict=True):
        x = b.input((1,))
        if callee is not None:
            branches = {"then_subgraph_index": callee, "else_subgraph_index": callee}
            x = b.if_(b.less(x, 0), x, shape=(1,), dtype="float32", **branches)
        b.output(x)
    return main.build()


def test_a_cycle_is_named_by_one_of_its_calls():
    (warning,) = litegauge.inspect(calling(1, 2, 1)).warnings
    assert warning.code == "subgraph-cycle"
    assert warning.message.startswith(
        "The subgraphs call each other: op 1 (IF) of subgraph 1 calls subgraph 2, which leads back"
    )
    assert codes(litegauge.inspect(calling(0))) == ["subgraph-cycle"]


def test_shared_and_deeply_nested_calls_are_no_cycle():
    assert codes(litegauge.inspect(calling(2, 2, None))) == []
    assert codes(litegauge.inspect(calling(*range(1, 1100), None))) == []
