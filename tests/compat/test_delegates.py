import models
import numpy as np
from compat.helpers import parsed

from litegauge.compat import delegates


def test_xnnpack_has_three_states():
    states = ((), ("--use_xnnpack=false",), ("--use_xnnpack=true",))
    backends = [delegates.config_of(parsed(*each)[0]).backend for each in states]
    assert backends == ["xnnpack", "builtin", "xnnpack"]


def test_xnnpack_flags(benchmark, tmp_path):
    def outputs(*flags):
        outcome = benchmark(models.dense(32), f"--output_filepath={tmp_path / 'out'}", *flags)
        assert outcome.code == 0
        return np.fromfile(tmp_path / "out", "<f4"), outcome.out

    exact, log = outputs("--use_xnnpack=true", "--require_full_delegation=true")
    assert "will be completely executed by the delegate" in log
    cache = tmp_path / "weights.cache"
    flags = ("--xnnpack_force_fp16=true", f"--xnnpack_weight_cache_file_path={cache}")
    rounded, _ = outputs("--use_xnnpack=true", flags[0])
    assert 1e-5 < np.abs(rounded - exact).max() < 1e-2
    assert (outputs("--use_xnnpack=true", flags[1])[0] == exact).all()
    assert cache.stat().st_size > 32 * 32 * 4
    unchanged, log = outputs(flags[0], "--disable_delegate_clustering=true")
    assert (unchanged == exact).all()
    assert "WARN: --xnnpack_force_fp16 has no effect without --use_xnnpack=true" in log
