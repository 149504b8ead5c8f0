import re

import models
from compat.helpers import QUICK, failed


def test_the_sweep_ranks_six_options(cli, saved):
    tool, graph = "benchmark_model_performance_options", f"--graph={saved(models.dense())}"
    reset = ("--num_threads=7", "--xnnpack_force_fp16=true", "--use_gpu=true")
    outcome = cli(tool, graph, "--perf_options_list=cpu", *reset, *QUICK)
    title = "==============Summary of All Runs w/ Different Performance Options==============\n"
    rows = [line.split(": ")[1:] for line in outcome.out.partition(title)[2].splitlines()]
    names = [f"cpu w/ {n} threads{x}".rjust(26) for n in (1, 2, 4) for x in ("", " (xnnpack)")]
    assert (outcome.code, sorted(name for name, _ in rows)) == (0, sorted(names))
    means = [float(re.search(r"avg=(\S+)|curr=(\d+)\(", s).expand(r"\1\2")) for _, s in rows]
    assert means == sorted(means)
    assert outcome.out.count("INFO: Num threads: [4]") == 2
    assert outcome.out.count("INFO: xnnpack_force_fp16: [0]") == 6
    assert outcome.out.count("INFO: XNNPACK delegate created.") == 1
    assert "WARN: A sweep resets --xnnpack_force_fp16" in outcome.out
    assert "INFO: The list of TFLite runtime options to be benchmarked: [cpu]\n" in outcome.out
    failed(cli(tool, graph, "--perf_options_list=cpu,gpu"), "'gpu' is not available")
    failed(cli(tool, f"--graph={saved(models.custom())}"), "no kernel for Mystery")


def test_none_keeps_the_flags_and_names_them(cli, saved):
    tool, graph = "benchmark_model_performance_options", f"--graph={saved(models.dense())}"
    flags = ("--perf_options_list=none", "--use_xnnpack=true", "--xnnpack_force_fp16=true", "-x")
    log = cli(tool, graph, *flags, *QUICK).out
    assert log.splitlines()[-1].startswith("INFO: cpu w/ -1 threads (xnnpack-fp16): count=4 ")
    assert "WARN: WARNING: unrecognized commandline flag: -x\n" in log
