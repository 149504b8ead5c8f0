from micro.networks import noise, source

from litegauge.hardware.targets import DEFAULT_TARGETS
from litegauge.micro.arena.allocator import Allocator
from litegauge.micro.shrink.ordering import best_order
from litegauge.model.builder.builder import Builder


def order(model):
    return best_order(Allocator(model.graph, DEFAULT_TARGETS), DEFAULT_TARGETS)


def test_a_wide_tensor_is_used_before_the_next_is_made():
    b = Builder()
    x = source(b, (1, 4))
    wide = [b.fully_connected(x, noise(500, 4)) for _ in range(2)]
    assert order(b.build(*(b.fully_connected(each, noise(4, 500)) for each in wide))) == (
        0,
        2,
        1,
        3,
    )


def test_a_variable_is_read_before_it_is_assigned_even_if_later_is_cheaper():
    b = Builder()
    handle = b.var_handle(shared_name="state")
    old = b.read_variable(handle, shape=(1, 500))
    wide = b.fully_connected(source(b, (1, 4)), noise(2000, 4))
    b.assign_variable(handle, b.fully_connected(wide, noise(500, 2000)))
    assert order(b.build(old)) == (0, 2, 3, 1, 4)
