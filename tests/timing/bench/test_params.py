import models
import pytest

import litegauge
from litegauge import Params, UsageError

DENSE = models.dense(64)


def test_params():
    params = Params(threads=2)
    params.add("scale", 0.5)
    assert (params.has("scale"), params.has("nope")) == (True, False)
    assert (params["threads"], params.get("backend")) == (2, "xnnpack")
    assert (params.is_set("threads"), params.is_set("scale")) == (True, False)
    params.set("scale", 2)
    assert params.scale == 2.0
    for name, value in (("thread", 1), ("threads", "2"), ("threads", True), ("scale", "x")):
        with pytest.raises(UsageError):
            params.set(name, value)
    with pytest.raises(UsageError, match="Did you mean 'runs'"):
        litegauge.bench(DENSE, run=3)


def test_the_settings_keep_their_released_order():
    assert " ".join(Params()).startswith(
        "backend threads delegate delegate_option accelerator python host timeout "
        "signature shape range distribution seed inputs input quantize "
        "runs warmup processes min_time max_time delay frequency max_median"
    )


def test_a_setting_of_ones_own_is_a_keyword_of_bench(computer, networks):
    params = Params(backend="fake", runs=1)
    params.add("revision", "A")
    result = litegauge.bench("a.tflite", params=params, revision="B", runs=2)
    assert (result.settings["params"], result.settings["runs"]) == ({"revision": "B"}, 2)
    assert (params.revision, params.runs) == ("A", 1)
