import pytest

from litegauge import UsageError
from litegauge.compat import log
from litegauge.results.records import Notice


@pytest.mark.parametrize(
    ("hint", "printed"),
    [
        ("Try another --backend. --verbose shows the runtime's log.", ""),
        ("Check the file.\nUse fewer --cases.", "ERROR: Check the file.\n"),
        ("Give --input_layer_shape.", "ERROR: Give --input_layer_shape.\n"),
        ("Add --verbose=true.", "ERROR: Add --verbose=true.\n"),
    ],
)
def test_a_hint_names_no_flag_that_upstreams_tools_lack(capfd, hint, printed):
    log.failure(UsageError("it failed", hint))
    assert capfd.readouterr().err == f"ERROR: it failed\n{printed}"


def test_a_warning_is_edited_by_its_code_and_not_by_its_words(capfd):
    log.warnings(
        [
            Notice("dynamic-shape", "Input 'x' runs as 1x0. Set another with --shape x=1x0."),
            Notice("buffer-size", "Tensor '--shape' is short."),
        ]
    )
    expected = "WARN: Input 'x' runs as 1x0.\nWARN: Tensor '--shape' is short.\n"
    assert capfd.readouterr().out == expected
