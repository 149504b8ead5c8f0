import json

import models
import numpy as np
import pytest
from support import codes

import litegauge
from litegauge import UsageError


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
    assert codes(far) == ["not-interleaved", "one-process"]
    assert "allowance of 35%. Save results without --runs" in far.warnings[1].message


def test_a_gate_that_the_allowance_leaves_open_says_so(rewritten):
    result = litegauge.compare(rewritten("a.json", [1000]), fail_if_slower="5%")
    assert (result.exit_code, codes(result)[-1]) == (0, "gate-unsure")
    assert result.warnings[-1].message == (
        "The gate is undecided: B may be up to 35.0% slower. "
        "Compare the models themselves to settle it."
    )


@pytest.mark.parametrize(
    ("b_ns", "gate", "codes_by_flag"),
    [(700, "passed", (0, 0)), (1300, "undecided", (0, 1)), (2000, "failed", (1, 1))],
)
def test_the_gate_in_every_format(cli, rewritten, b_ns, gate, codes_by_flag):
    a = rewritten("a.json", [1000])
    b = rewritten("b.json", [b_ns])
    command = ("compare", a, b, "--fail-if-slower", "2%")
    plain = cli(*command)
    strict = cli(*command, "--fail-if-unsure", "--json")
    assert (plain.code, strict.code) == codes_by_flag
    assert strict.json["gate"] == gate
    html = litegauge.compare(a, b, fail_if_slower="2%")._repr_html_()
    for text in (plain.out + plain.err, cli(*command, "--markdown").out, html):
        said = [word for word in ("passed", "undecided", "failed") if word in text.lower()]
        assert said == [gate]


def test_a_saved_comparison_without_the_gate_key_is_judged_on_loading(rewritten, tmp_path):
    path = tmp_path / "compare.json"
    litegauge.save(litegauge.compare(rewritten("a.json", [1000]), fail_if_slower="5%"), path)
    document = json.loads(path.read_text())
    del document["gate"], document["settings"]["fail_if_unsure"]
    document["warnings"][-1]["message"] = "The gate passed, but B may be up to 35.0% slower."
    path.write_text(json.dumps(document))
    result = litegauge.load(path)
    assert (result.gate, result.exit_code) == ("undecided", 0)
    assert codes(result) == ["not-interleaved", "one-process", "gate-unsure"]
    assert "passed" not in result._repr_html_().lower()


def test_medians_of_runs_that_ended_early_pass_no_gate(rewritten):
    a = rewritten("a.json", [1000] * 3)
    assert litegauge.compare(a, fail_if_slower="5%").gate == "passed"
    document = json.loads(a.read_text("utf-8-sig"))
    document["warnings"] = [{"code": "partial-runs", "message": "9 runs ended early."}]
    a.write_text(json.dumps(document))
    result = litegauge.compare(a, fail_if_slower="5%")
    assert result.gate == "undecided"
    assert "a streaming op ended early" in result.warnings[-1].message


def test_processes_that_all_agree_give_an_exact_ratio(rewritten):
    result = litegauge.compare(rewritten("a.json", [1000] * 2), rewritten("b.json", [2000] * 2))
    assert [result.ratio_low, result.ratio, result.ratio_high] == pytest.approx([2, 2, 2])


def test_a_boards_results_get_no_advice_to_use_more_processes(board, networks):
    result = litegauge.compare(litegauge.bench("a.tflite", backend="board", runs=4))
    assert codes(result) == ["one-process"]
    assert result.warnings[0].message == (
        "So few runs cannot show how much a board varies, so the interval is a fixed allowance of "
        "35%. Save results of 5 runs or more."
    )


@pytest.mark.parametrize(("medians", "host"), [([9, 10, 11], {"cpu": "other"}), ([10], {})])
def test_unlike_hosts_or_methods_need_force(rewritten, medians, host):
    a, b = rewritten("a.json", [9, 10, 11]), rewritten("b.json", medians, **host)
    with pytest.raises(UsageError, match="unlike hosts or methods"):
        litegauge.compare(a, b)
    assert litegauge.compare(a, b, force=True).warnings[0].code == "unlike-results"


def test_a_model_and_a_saved_result_do_not_mix(rewritten):
    with pytest.raises(UsageError, match="two of a kind"):
        litegauge.compare(models.dense(), rewritten("b.json", [1, 2]))


def test_an_option_for_models_is_refused(rewritten):
    with pytest.raises(UsageError, match="--inputs needs models"):
        litegauge.compare(rewritten("a.json", [1, 2]), inputs=np.zeros((1, 8)))
