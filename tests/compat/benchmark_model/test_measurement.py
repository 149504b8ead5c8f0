import models
import numpy as np
from compat.helpers import counts, failed

from litegauge.model.builder.builder import Builder


def test_the_run_loop_rule(benchmark):
    assert counts(benchmark(models.dense(), "--max_secs=0", "--min_secs=5")) == [1, 1]
    assert counts(benchmark(models.endless(), "--dry_run=true")) == [0, 0]
    warmup, regular = counts(benchmark(models.dense(), "--num_runs=1", "--min_secs=0.1"))
    assert (warmup, regular > 1) == (2, True)
    paced = ("--num_runs=1", "--min_secs=0.1", "--run_frequency=20", "--run_delay=100")
    assert counts(benchmark(models.dense(), *paced, "--warmup_runs=0")) in ([0, 1], [0, 2])


def test_a_failed_invoke_gives_no_time_and_no_file(benchmark, tmp_path):
    b = Builder()
    model = b.build(b.gather(np.ones((3, 2), np.float32), b.input((8,), "int32", name="ids")))
    outcome = benchmark(model, f"--result_file_path={tmp_path / 'result.pb'}")
    failed(outcome, "The values of input 'ids' may be the cause")
    assert not (tmp_path / "result.pb").exists()
    valid = ("--input_layer=ids", "--input_layer_shape=8", "--input_layer_value_range=ids,0,2")
    assert benchmark(model, *valid).code == 0
