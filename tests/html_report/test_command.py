import models
import numpy as np
import pytest

import litegauge
from litegauge import UsageError
from litegauge.render.words import duration_range
from litegauge.units import duration


def test_it_measures_only_the_results_that_were_not_given(made):
    result = made.result
    assert [each.kind for each in result.results] == ["bench", "inspect", "profile", "diff", "fit"]
    assert [answer.kind for answer in result.answers] == ["bench", "diff", "fit"]
    arena = result.results[-1].targets["cortex-m4"].min_arena_bytes
    assert f"{arena:,} bytes" in result.answers[2].sentence


def test_a_saved_report_renders_the_same_page_again(made, cli, tmp_path):
    litegauge.save(made.result, tmp_path / "report.json")
    assert cli("report", tmp_path / "report.json", "-o", tmp_path / "again.html").code == 0
    assert (tmp_path / "again.html").read_bytes() == made.path.read_bytes()


def test_any_one_result_makes_a_page(made, tmp_path):
    for result in made.result.results:
        alone = litegauge.report(result, tmp_path / "one.html")
        assert len(alone.missing) == 4
        assert (tmp_path / "one.html").read_text("utf-8").count("result was given") >= 4


def test_a_command_that_cannot_run_says_why_and_the_rest_appears(cli, saved, tmp_path):
    outcome = cli("report", saved(models.custom()), "-o", tmp_path / "r.html", "--json")
    assert outcome.code == 0
    assert [each["kind"] for each in outcome.json["missing"]] == ["profile", "diff"]
    assert [each["headline"] for each in outcome.json["answers"]] == [
        "Does not run",
        "Not known",
        "Blocked",
    ]
    assert "no kernel for Mystery" in (tmp_path / "r.html").read_text("utf-8")


def test_results_of_two_models_or_a_bad_option_write_nothing(made, tmp_path):
    with pytest.raises(UsageError, match="different models"):
        litegauge.report([made.result, litegauge.inspect(models.dense())], tmp_path / "r.html")
    with pytest.raises(UsageError, match="no such input"):
        litegauge.report(models.dense(), tmp_path / "r.html", shape={"y": (1, 8)})
    assert not list(tmp_path.iterdir())


def test_a_notebook_gets_tables_in_which_names_stay_text(made):
    for result in (made.result, *made.result.results):
        assert "<table" in result._repr_html_()
        assert "<img" not in result._repr_html_()


def test_saved_results_take_no_options(made, tmp_path):
    with pytest.raises(UsageError, match="--max-arena needs a model, not saved results"):
        litegauge.report(made.result, tmp_path / "r.html", max_arena="64KiB")
    with pytest.raises(UsageError, match="--inputs needs a model, not saved results"):
        litegauge.report(made.result, tmp_path / "r.html", inputs=np.zeros(3))


def test_a_bench_of_several_models_is_a_table_and_headlines_none_of_them(tmp_path):
    timed = litegauge.bench(["sample:dscnn", "sample:dscnn-float", "absent.tflite"], runs=3)
    first, second = (each.latency.median_ns for each in timed.benchmarks)
    result = litegauge.report(timed, tmp_path / "page.html")
    assert (result.model, result.missing, len(result.answers)) == (None, [], 1)
    assert result.answers[0].headline == duration_range(min(first, second), max(first, second))
    assert result.answers[0].sentence.endswith("1 benchmark failed.")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert ">model</th>" in page
    assert "absent.tflite on xnnpack" in page

    beside = litegauge.report([timed, litegauge.inspect("sample:dscnn-float")], tmp_path / "b.html")
    assert (beside.model.name, beside.answers[0].headline) == (
        "sample:dscnn-float",
        duration(second),
    )
