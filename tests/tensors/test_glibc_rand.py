"""The clone of rand() gives what glibc gives."""

from litegauge.tensors import glibc_rand


def test_glibc_rand():
    first = [1804289383, 846930886, 1681692777, 1714636915]
    assert glibc_rand.rand(1, 4).tolist() == glibc_rand.rand(0, 4).tolist() == first
