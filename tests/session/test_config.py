import pytest

from litegauge import UsageError
from litegauge.session.config import RuntimeConfig, side_by_side, sweep_configs


def labels(configs):
    return [config.label for config in configs]


def test_a_sweep_gives_each_backend_only_what_it_can_use():
    options = {"backend": ["xnnpack", "micro"], "threads": [1, 2], "delegate": "libnpu.so"}
    expected = ["xnnpack + libnpu.so", "xnnpack + libnpu.so x2", "micro"]
    assert labels(sweep_configs(options)) == expected


def test_a_precision_is_for_the_gpu_alone():
    options = {"accelerator": ["cpu", "gpu"], "precision": ["float16", "float32"]}
    configs = sweep_configs(options)
    assert labels(configs) == ["compiled", "compiled gpu", "compiled gpu float32"]
    assert [config.settings["precision"] for config in configs] == [None, "float16", "float32"]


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
        ({"precision": "float16"}, "applies only to a GPU"),
        ({"accelerator": "gpu", "precision": "int8"}, "no precision 'int8'"),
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


@pytest.mark.parametrize("backend", [None, "micro", "board"])
def test_a_port_chooses_the_board(backend):
    config = RuntimeConfig.of({"port": "COM3", "backend": backend})
    assert (config.backend, config.label) == ("board", "board at COM3")
    assert RuntimeConfig.of(config.options) == config


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"backend": "board"}, "needs --port"),
        ({"baud": 9600}, "--baud needs --port"),
        ({"port": "COM3", "baud": 0}, "--baud must be"),
        ({"port": "COM3", "backend": "xnnpack"}, "does not run on the board"),
        ({"port": "COM3", "threads": 2}, "one thread"),
        ({"port": "COM3", "host": "pi"}, "--host does not apply"),
        ({"port": "COM3", "python": "python3"}, "--python does not apply"),
        ({"port": "COM3", "delegate": "libx.so"}, "--delegate does not apply"),
        ({"port": "COM3", "accelerator": "gpu"}, "--accelerator does not apply"),
    ],
)
def test_options_that_make_no_sense_with_a_port(options, message):
    with pytest.raises(UsageError, match=message):
        sweep_configs(options)


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ({"port": ["COM3", "COM4"]}, ["board at COM3", "board at COM4"]),
        ({"port": ["COM3", "none"], "baud": 9600}, ["board at COM3", "xnnpack"]),
        ({"port": "COM3", "backend": ["micro", "board"]}, ["micro", "board at COM3"]),
        (
            {"port": "COM3", "backend": ["xnnpack", "micro"], "threads": 2, "host": "pi"},
            ["xnnpack x2 at pi", "board at COM3"],
        ),
    ],
)
def test_a_port_applies_only_to_the_board_among_several_backends(options, labels):
    assert [config.label for config in sweep_configs(options)] == labels
