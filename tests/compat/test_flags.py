import re
from pathlib import Path

import pytest
from compat.helpers import parsed

from litegauge import UsageError
from litegauge.compat import delegates, inference_diff
from litegauge.compat.benchmark_model import flags as benchmark_flags
from litegauge.compat.benchmark_model import performance_options
from litegauge.compat.kernel_test import diff_report, kernel_runner


def test_flag_syntax():
    given = ("--num_runs=12abc", "--warmup_runs=1.5", "--num_threads=99999999999", "--graph=a=b")
    others = ("--num_runs=3", "-min_secs=2", "--verbose", "--dry_run", "true", "min_secs=2")
    flags, rest = parsed(*given, *others, "--max_secs=2.5e1s")
    assert tuple(rest) == others
    assert list(flags.given.values()) == [12, 1, 2**31 - 1, "a=b", 25.0]
    for bad in ("--num_runs=", "--num_runs=x", "--min_secs=nan", "--verbose=True"):
        with pytest.raises(UsageError, match="Failed to parse flag"):
            parsed(bad)


def test_no_flag_that_cannot_be_honoured_passes_in_silence(capfd):
    for flag in benchmark_flags.FLAGS:
        other = {bool: str(int(not flag.default)), int: "7"}.get(type(flag.default), "7")
        flags = parsed(f"--{flag.name}={other}")[0]
        if flag.status == "unavailable":
            with pytest.raises(UsageError, match=f"--{flag.name} is not available"):
                flags.check_available()
        else:
            flags.check_available()
        assert (f"--{flag.name} has no effect" in capfd.readouterr().out) == (
            flag.status == "inert"
        )
        parsed(flag.example)[0].check_available()
        assert not capfd.readouterr().out


def test_the_docs_give_every_flag_its_status():
    page = (Path(__file__).parents[2] / "docs/upstream.md").read_text()
    documented = {}
    for title, body in re.findall(r"^#+ (.*)\n((?:[^#\n].*\n|\n)*)", page, re.M):
        for cell, status, why in re.findall(r"^\| (`--.*?) \| (\w+) \|(.*)\|$", body, re.M):
            assert why.strip() or status == "same"
            rows = documented.setdefault(title.strip("`"), [])
            rows += [(name, status) for name in re.findall(r"`--(\w+)`", cell)]
    own = [flag for flag in benchmark_flags.FLAGS if flag not in delegates.FLAGS]
    coded = {
        "benchmark_model": own,
        "Threads and delegates": delegates.FLAGS,
        "benchmark_model_performance_options": performance_options.OWN_FLAGS,
        "kernel_runner": kernel_runner.FLAGS,
        "generate_diff_report": diff_report.FLAGS,
        "inference_diff": inference_diff.OWN_FLAGS,
    }
    assert {title: sorted(rows) for title, rows in documented.items()} == {
        title: sorted((flag.name, flag.status) for flag in flags) for title, flags in coded.items()
    }


def test_every_flag_of_the_reference_is_known(shared):
    page = (shared / "reference/benchmark-model.md").read_text()
    ordinary, special = page.partition("## Flags")[2].partition("\n## ")[0].split("\n\n")[:2]
    cells = [line.split("|")[1] for line in ordinary.splitlines()[3:]]
    names = set(re.findall(r"`(\w+)`", " ".join(cells)))
    names |= set(re.findall(r"`([a-z]+_\w+)`", special))
    assert names == {flag.name for flag in benchmark_flags.FLAGS}
