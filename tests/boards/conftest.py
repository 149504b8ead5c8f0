"""Each command with --port. Tests that take `port` also run on the board in LITEGAUGE_TEST_PORT."""

import numpy as np
import pytest
from rig.switches import HOSTILE

from litegauge.model.builder.builder import Builder


@pytest.fixture(scope="session")
def network():
    """CONV_2D, DEPTHWISE_CONV_2D, AVERAGE_POOL_2D, RESHAPE and FULLY_CONNECTED, in int8."""
    rng = np.random.default_rng(0)
    b = Builder()
    x = b.input((1, 8, 8, 3), "int8", scale=0.05, name="image")
    x = b.conv_2d(x, rng.normal(size=(4, 3, 3, 3)), scale=0.5)
    x = b.depthwise_conv_2d(x, rng.normal(size=(1, 3, 3, 4)), scale=1.5)
    x = b.average_pool_2d(x, filter=2, stride=2)
    x = b.reshape(x, (1, 64))
    return b.build(b.fully_connected(x, rng.normal(size=(6, 64)), scale=6.0))


@pytest.fixture
def hostile(rig):
    """A board whose line damages bytes, and which resets at each opening and once in between."""
    return rig(**HOSTILE, resets_at_byte=1500)
