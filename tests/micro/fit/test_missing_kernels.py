import pytest
from micro.networks import blockers
from support import codes

import litegauge
from litegauge.model.builder.builder import Builder


@pytest.mark.parametrize(
    ("name", "words"),
    [("edgetpu-custom-op", "an Edge TPU"), ("Convolution2DTransposeBias", "MediaPipe")],
)
def test_a_known_custom_op_is_told_where_it_comes_from(name, words):
    b = Builder()
    (blocker,) = litegauge.fit(b.build(b.custom(name, b.input((4,)))), no_run=True).blockers
    assert (blocker.code, words in blocker.message) == ("custom-op", True)
    assert "AddCustom" not in blocker.fix


def test_tensor_lists_are_one_blocker_in_all_subgraphs():
    b = Builder()
    cond, body = b.subgraph(), b.subgraph()
    cond.input((), "variant")
    cond.output(cond.less(cond.constant([0.0]), [1.0]))
    body.output(body.custom("FlexTensorListSetItem", body.input((), "variant")))
    items = b.custom("FlexTensorListReserve", b.input((4,)), shape=(), dtype="variant")
    items = b.while_(items, cond_subgraph_index=cond, body_subgraph_index=body)
    stacked = b.custom("FlexTensorListStack", items, shape=(4,), dtype="float32")
    result = litegauge.fit(b.build(stacked), no_run=True)
    assert blockers(result) == [("flex", [0, 2])]
    assert "op 0 (FlexTensorListSetItem) of subgraph 2" in result.blockers[0].message
    assert "fixed batch size" in result.blockers[0].fix


def test_a_decomposition_is_not_an_unused_subgraph():
    b = Builder()
    plain = b.subgraph()
    plain.output(plain.sum(plain.input((1, 8)), [1]))
    x = b.stablehlo_composite(b.input((1, 8)), decomposition_subgraph_index=plain, shape=(1,))
    result = litegauge.fit(b.build(x), no_run=True)
    assert (blockers(result), codes(result)) == ([("no-kernel", [0])], [])
    assert "decomposition" in result.blockers[0].message
