import pytest

from litegauge import UsageError
from litegauge.session.config import RuntimeConfig, side_by_side, sweep_configs


def labels(configs):
    return [config.label for config in configs]


def test_a_sweep_gives_each_backend_only_what_it_can_use():
    options = {"backend": ["xnnpack", "micro"], "threads": [1, 2], "delegate": "libnpu.so"}
    expected = ["xnnpack + libnpu.so", "xnnpack + libnpu.so x2", "micro"]
    assert labels(sweep_configs(options)) == expected


def test_two_accelerators_are_compared_on_one_backend():
    configs = side_by_side([{"accelerator": "cpu"}, {"accelerator": "gpu"}])
    assert labels(configs) == ["compiled", "compiled gpu"]


def test_a_side_without_a_delegate_drops_its_options():
    shared = {"delegate_option": {"mode": "fast"}}
    plain, delegated = side_by_side([shared | {"delegate": name} for name in ("none", "libnpu.so")])
    assert plain == RuntimeConfig()
    assert delegated.delegate_option == {"mode": "fast"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"backend": "micro", "threads": 2}, "TFLite Micro runs on one thread"),
        ({"backend": "micro", "delegate": "libnpu.so"}, "xnnpack, builtin or reference"),
        ({"backend": "builtin", "accelerator": "gpu"}, "Use --backend compiled"),
        ({"backend": ["mirco", "micro"]}, "Did you mean 'micro'"),
    ],
)
def test_an_option_that_no_config_can_use_is_refused(options, words):
    with pytest.raises(UsageError, match=words):
        sweep_configs(options)


def test_a_configs_options_make_it_again():
    config = RuntimeConfig.of({"backend": "builtin", "threads": 2, "timeout": "2min"})
    assert RuntimeConfig.of(config.options) == config
