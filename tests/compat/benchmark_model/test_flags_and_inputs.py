import re
import subprocess
from pathlib import Path
from shutil import which

import numpy as np
import pytest
from support import needs_linux

from litegauge import UsageError
from litegauge.compat import delegates, inference_diff
from litegauge.compat.benchmark_model import flags as benchmark_flags
from litegauge.compat.benchmark_model import performance_options
from litegauge.compat.benchmark_model.inputs import make_inputs
from litegauge.compat.benchmark_model.stat_text import phase_text
from litegauge.compat.flags import Flags
from litegauge.compat.kernel_test import diff_report, kernel_runner
from litegauge.compat.random_numbers import Gaussian, Twister
from litegauge.model.builder.builder import Builder
from litegauge.model.entry import select


def parsed(*arguments):
    flags = Flags(benchmark_flags.FLAGS)
    return flags, flags.parse(arguments)


def test_flag_syntax():
    given = ("--num_runs=12abc", "--warmup_runs=1.5", "--num_threads=99999999999", "--graph=a=b")
    others = ("--num_runs=3", "-min_secs=2", "--verbose", "--dry_run", "true", "min_secs=2")
    flags, rest = parsed(*given, *others, "--max_secs=2.5e1s")
    assert tuple(rest) == others
    assert list(flags.given.values()) == [12, 1, 2**31 - 1, "a=b", 25.0]
    for bad in ("--num_runs=", "--num_runs=x", "--min_secs=nan", "--verbose=True"):
        with pytest.raises(UsageError, match="Failed to parse flag"):
            parsed(bad)


def test_xnnpack_has_three_states():
    states = ((), ("--use_xnnpack=false",), ("--use_xnnpack=true",))
    backends = [delegates.config_of(parsed(*each)[0]).backend for each in states]
    assert backends == ["xnnpack", "builtin", "xnnpack"]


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
    page = (Path(__file__).parents[3] / "docs/upstream.md").read_text()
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


def test_stat_text():
    texts = [phase_text(1000 * np.array(us, np.int64)) for us in ([], [5], [5, 5], [9, 1, 4])]
    assert texts == [
        "count=0 p5=0 median=0 p95=0",
        "count=1 curr=5 p5=5 median=5 p95=5",
        "count=2 curr=5(all same) p5=5 median=5 p95=5",
        "count=3 first=9 curr=4 min=1 max=9 avg=4.66667 std=3 p5=1 median=4 p95=9",
    ]


def inputs(kind, *arguments, shape=(4,)):
    b = Builder()
    entry = select(b.build(b.input(shape, kind, name="a")))
    return make_inputs(parsed(*arguments)[0], entry)[0]


def test_default_data_is_upstreams():
    assert inputs("float32")[:2].tolist() == np.float32([0.31472367, -0.364522994]).tolist()
    assert inputs("int8").tolist() == [80, -93, 103, 85]
    assert not inputs("int16").any()
    for kind, high in (("uint8", 254), ("int32", 99), ("int64", 99), ("bool", 1)):
        values = inputs(kind, shape=(5000,))
        assert (values.dtype, values.min(), values.max()) == (kind, 0, high)
    named = ("--input_layer=a", "--input_layer_shape=2")
    assert inputs("int8", *named, "--input_layer_value_range=a,200,200").tolist() == [-56, -56]


def test_string_files(tmp_path):
    for name, shape, values in (("a.txt", 2, [b"x", b"yz"]), ("a.pb", 1, [b"x\0yz\0"])):
        (tmp_path / name).write_bytes(b"x\0yz\0")
        flags = ("--input_layer=a", "--input_layer_shape=9")
        given = f"--input_layer_value_files=a:{tmp_path / name}"
        assert inputs("string", *flags, given, shape=(shape,)).tolist() == values


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("=a", "has 0 shapes"),
        ("=a,b _shape=1:1", "the model has 1 input"),
        ("=a _shape=1,4", "has 1 dimension"),
        ("=a _shape=-1", "not a list of sizes"),
        ("=a _shape=1x4", "not a list of sizes"),
        ("=a _shape=2000000000", "the limit is 2.00 GiB"),
        ("=a _shape=4 _value_range=a,2,1", "not a name, a low and a high"),
        ("=a _shape=4 _value_range=a,0,0.5", "in whole numbers"),
        ("=a _shape=4 _value_range=b,0,1", "'b', which is not in --input_layer"),
        ("=a _shape=4 _value_files=a::b", "not a name and a path"),
        ("=a _shape=4 _value_files=a:::b", "names 'a:'"),
        ("=a _shape=4 _value_files=a:missing.bin", "cannot read missing.bin"),
        ("=a _shape=4 _value_files=a:FILE", "needs 16 bytes"),
    ],
)
def test_bad_layers_are_errors(flags, words):
    arguments = [f"--input_layer{each}".replace("FILE", __file__) for each in flags.split()]
    with pytest.raises(UsageError, match=re.escape(words)):
        inputs("float32", *arguments)


@needs_linux
@pytest.mark.skipif(not which("g++"), reason="there is no g++")
def test_the_streams_equal_the_standard_librarys(tmp_path):
    (tmp_path / "streams.cc").write_text("""
        #include <cstdio>
        #include <random>
        template <class D, class E> void put(D d, E &e) {
          for (int i = 0; i < 9000; i++) std::printf("%.17g ", (double)d(e));
        }
        int main() {
          std::mt19937 twister;
          put(std::uniform_real_distribution<float>(-3, 7), twister);
          put(std::uniform_real_distribution<double>(-3, 7), twister);
          put(std::uniform_int_distribution<int>(-5, 1500000000), twister);
          std::minstd_rand0 engine;
          std::normal_distribution<double> normal(0.5, 1.0 / 3);
          put([&](std::minstd_rand0 &e) {
            for (;;) { double n = normal(e); if (n >= 0 && n < 1) return -128 + 255 * (float)n; }
          }, engine);
        }""")
    command = ["g++", "-ffp-contract=off", "streams.cc", "-o", "streams"]
    subprocess.run(command, cwd=tmp_path, check=True)
    text = subprocess.run([tmp_path / "streams"], capture_output=True, check=True).stdout
    twister, gaussian = Twister(), Gaussian()
    ours = [twister.reals(9000, -3, 7), twister.reals(9000, -3, 7, np.float64)]
    ours += [twister.integers(9000, -5, 1_500_000_000)]
    ours += [gaussian.between(count, -128, 127) for count in (1, 8999)]
    assert np.concatenate(ours).tolist() == [float(word) for word in text.split()]
