import json

import models
import numpy as np
import pytest
from support import needs_micro

import litegauge
from litegauge import UsageError
from litegauge.render import markdown
from litegauge.render.blocks import Table
from litegauge.testing import Builder

QUICK = ("--processes", 4)


def test_a_much_slower_model_fails_the_gate_and_its_extra_ops_are_named(cli, saved):
    a, b = saved(models.dense(256, 1, 16), "a.tflite"), saved(models.dense(256, 6, 16), "b.tflite")
    outcome = cli("compare", a, b, "--fail-if-slower", "2%", "--by-op", "--json")
    result = outcome.json
    assert (outcome.code, result["verdict"], result["regression"]) == (1, "slower", True)
    assert 1 < result["ratio_low"] < result["ratio"] < result["ratio_high"]
    assert result["outputs"]["agree"] is False
    assert result["b"]["model"]["size_bytes"] == b.stat().st_size
    assert [(op["a_index"], op["b_index"]) for op in result["operators"]] == [
        (0, 0),
        *((None, index) for index in range(1, 6)),
    ]
    change = result["a"]["median_ns"] * (result["ratio"] - 1)
    assert sum(op["change_ns"] for op in result["operators"]) == pytest.approx(change)


@needs_micro
def test_an_option_given_twice_applies_to_a_then_b(cli, saved):
    flags = ("--backend", "micro", "--backend", "xnnpack", "--fail-if-slower", "2%", "--markdown")
    outcome = cli("compare", saved(models.dense(256, 2, 32)), *QUICK, *flags)
    assert outcome.code == 0
    assert outcome.out.startswith("**Faster: ")
    assert "| backend | micro | xnnpack |" in outcome.out
    assert "4 pairs of processes" in outcome.out
    assert "outputs: agree" in outcome.out or "outputs: identical" in outcome.out


def test_a_float_model_and_its_quantized_twin_get_the_same_real_inputs():
    def doubler(*kind, **scale):
        b = Builder()
        x = b.input((1, 64), *kind, **scale)
        return b.build(b.add(x, x, **{name: 2 * value for name, value in scale.items()}))

    result = litegauge.compare(doubler(), doubler("int8", scale=0.25), processes=4)
    assert (result.outputs.identical, result.outputs.cases) == (True, 3)


def test_outputs_one_apart_differ_however_large_they_are():
    def adder(amount):
        b = Builder()
        return b.build(b.add(b.input((1,), "int64"), np.int64([amount])))

    outputs = litegauge.compare(adder(2**60), adder(2**60 + 1), processes=4).outputs
    assert (outputs.agree, outputs.identical, outputs.max_error) == (False, False, 1)


def test_a_failure_names_its_side(cli, saved):
    outcome = cli("compare", saved(models.dense(4), "a.tflite"), saved(models.custom(), "b.tflite"))
    assert (outcome.code, outcome.out) == (3, "")
    assert outcome.err.startswith("error: B: xnnpack failed")


@pytest.fixture(scope="module")
def benched(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "bench.json"
    litegauge.save(litegauge.bench(models.dense(), runs=5, processes=3), path)
    return path.read_text()


@pytest.fixture
def rewritten(benched, tmp_path):
    """A saved result whose processes have these medians."""

    def write(name, medians, **host):
        document = json.loads(benched)
        (row,) = document["benchmarks"]
        row["processes"] = [row["processes"][0] | {"samples_ns": [n] * 5} for n in medians]
        row["latency"]["median_ns"] = float(np.median(medians))
        row["host"] |= host
        (tmp_path / name).write_text(json.dumps(document), "utf-8-sig")
        return tmp_path / name

    return write


def test_saved_results_are_compared_with_a_warning(cli, rewritten):
    a, b = rewritten("a.json", [999, 1000, 1001]), rewritten("b", [1099, 1100, 1101])
    outcome = cli("compare", a, b, "--json", "--fail-if-slower", "5%")
    assert (outcome.code, outcome.json["ratio"]) == (1, pytest.approx(1.1, 1e-5))
    assert [warning["code"] for warning in outcome.json["warnings"]] == ["not-interleaved"]
    assert cli("compare", a, b, "--fail-if-slower", "15%").code == 0


def test_one_process_each_settles_only_a_large_difference(rewritten):
    a = rewritten("a.json", [1000])
    near, far = (litegauge.compare(a, rewritten("b.json", [n])) for n in (1200, 2000))
    assert (near.verdict, far.verdict, far.confidence) == ("inconclusive", "slower", None)


@pytest.mark.parametrize(("medians", "host"), [([9, 10, 11], {"cpu": "other"}), ([10], {})])
def test_unlike_hosts_or_methods_need_force(rewritten, medians, host):
    a, b = rewritten("a.json", [9, 10, 11]), rewritten("b.json", medians, **host)
    with pytest.raises(UsageError, match="unlike hosts or methods"):
        litegauge.compare(a, b)
    assert litegauge.compare(a, b, force=True).warnings[0].code == "unlike-results"


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--threads", 1, "--threads", 2, "--threads", 3), "given 3 times"),
        (("--fail-if-slower", "2"), "not a percentage"),
        (("--processes", 1), "from 4 to"),
    ],
)
def test_bad_options_are_refused(cli, flags, words):
    outcome = cli("compare", "sample:dscnn", *flags)
    assert outcome.code == 2
    assert words in outcome.err


def test_a_model_and_a_saved_result_do_not_mix(rewritten):
    with pytest.raises(UsageError, match="two of a kind"):
        litegauge.compare(models.dense(), rewritten("b.json", [1, 2]))


def test_a_name_stays_text_in_markdown():
    table = Table(("name",), "l", [("a|b <img> [x](y) @team\nmy_model",)])
    row = markdown.text([table]).splitlines()[2]
    assert row == r"| a\|b \<img\> \[x\](y) `@team\nmy_model` |"
