import pytest
from support import codes

import litegauge


def test_a_missing_optional_runtime_is_left_out(no_wheel):
    result = litegauge.kernels(op="neg", cases=1)
    assert codes(result) == ["backend-skipped"]
    assert result.warnings[0].message.startswith("Left out: backend micro is not available")
    assert result.settings["backend"] == ["builtin", "xnnpack"]
    assert [kernel.backend for kernel in result.kernels] == ["builtin", "xnnpack"]
    assert result.exit_code == 0


@pytest.mark.parametrize("options", [{"backend": ["builtin", "micro"]}, {"base": "micro"}])
def test_a_missing_runtime_that_was_asked_for_is_an_error(no_wheel, options):
    with pytest.raises(litegauge.UsageError, match="tflite-micro"):
        litegauge.kernels(op="neg", cases=1, **options)
