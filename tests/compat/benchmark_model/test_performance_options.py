import re

import models
from compat.helpers import QUICK, failed


def test_the_sweep_ranks_six_options(cli, saved):
    tool, graph = "benchmark_model_performance_options", f"--graph={saved(models.dense())}"
    outcome = cli(tool, graph, "--perf_options_list=cpu", "--num_threads=7", *QUICK)
    title = "==============Summary of All Runs w/ Different Performance Options==============\n"
    rows = [line.split(": ")[1:] for line in outcome.out.partition(title)[2].splitlines()]
    names = [f"cpu w/ {n} threads{x}".rjust(26) for n in (1, 2, 4) for x in ("", " (xnnpack)")]
    assert (outcome.code, sorted(name for name, _ in rows)) == (0, sorted(names))
    means = [float(re.search(r"avg=(\S+)|curr=(\d+)\(", s).expand(r"\1\2")) for _, s in rows]
    assert means == sorted(means)
    assert outcome.out.count("INFO: Num threads: [4]") == 2
    failed(cli(tool, graph, "--perf_options_list=cpu,gpu"), "'gpu' is not available")
    failed(cli(tool, f"--graph={saved(models.custom())}"), "no kernel for Mystery")
