import models
import numpy as np
import pytest
from browser import CHROMIUM, browser

import litegauge
from litegauge import UsageError
from litegauge.testing import Builder

MARKUP = "</title></script><img src=x onerror=alert(1)>&amp;"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A report on a model with markup in its names, and the folder that holds it."""
    folder = tmp_path_factory.mktemp("report")
    b, chance = Builder(), np.random.default_rng(0)
    x = b.input((1, 16, 16, 3), "int8", scale=0.05, name=f"in{MARKUP}")
    for number, channels in enumerate((4, 32, 8)):
        weights = chance.normal(size=(channels, 3, 3, x.shape[-1])) / 6
        x = b.conv_2d(x, weights, scale=0.2, name=f"{number}{MARKUP}")
    model = litegauge.Model(b.build(x), name="<b>model")
    timed = litegauge.bench(model, backend=["xnnpack", "micro"], runs=30, processes=2)
    return litegauge.report([model, timed], folder / "report.html"), folder


@pytest.fixture(scope="module")
def page(made):
    if not CHROMIUM:
        pytest.skip("Chromium is absent")
    with browser(made[1] / "profile") as opened:
        yield opened


def test_it_measures_only_the_parts_that_were_not_given(made):
    result, _ = made
    assert [part.kind for part in result.results] == ["bench", "inspect", "profile", "diff", "fit"]
    assert [answer.kind for answer in result.answers] == ["bench", "diff", "fit"]
    arena = result.results[-1].targets["cortex-m4"].min_arena_bytes
    assert f"{arena:,} bytes" in result.answers[2].sentence


def test_a_saved_report_renders_the_same_page_again(made, cli, tmp_path):
    result, folder = made
    litegauge.save(result, tmp_path / "report.json")
    assert cli("report", tmp_path / "report.json", "-o", tmp_path / "again.html").code == 0
    assert (tmp_path / "again.html").read_bytes() == (folder / "report.html").read_bytes()


def test_any_one_result_makes_a_page(made, tmp_path):
    for part in made[0].results:
        alone = litegauge.report(part, tmp_path / "one.html")
        assert len(alone.missing) == 4
        assert (tmp_path / "one.html").read_text("utf-8").count("result was given") >= 4


def test_a_part_that_cannot_run_says_why_and_the_rest_appears(cli, saved, tmp_path):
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
        litegauge.report([made[0], litegauge.inspect(models.dense())], tmp_path / "r.html")
    with pytest.raises(UsageError, match="no such input"):
        litegauge.report(models.dense(), tmp_path / "r.html", shape={"y": (1, 8)})
    assert not list(tmp_path.iterdir())


def test_a_notebook_gets_tables_in_which_names_stay_text(made):
    for result in (made[0], *made[0].results):
        assert "<table" in result._repr_html_()
        assert "<img" not in result._repr_html_()


@pytest.mark.parametrize(("width", "scheme"), [(1100, "light"), (360, "dark")])
def test_the_page_is_silent_offline_and_fits(made, page, width, scheme):
    path = made[1] / "report.html"
    page.open(path, width, scheme)
    assert page.value("document.documentElement.scrollWidth") <= width
    ground = page.value("getComputedStyle(document.body).backgroundColor")
    assert (ground == "rgb(255, 255, 255)") == (scheme == "light")
    assert page.value("document.querySelectorAll('svg').length") >= 6
    assert not page.heard("Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled")
    urls = [each["request"]["url"] for each in page.heard("Network.requestWillBeSent")]
    assert [url for url in urls if not url.startswith("data:")] == [path.as_uri()]


def test_the_op_table_sorts_by_value(made, page):
    page.open(made[1] / "report.html")
    click = (
        "[...document.querySelectorAll('#ops button')].find(b => b.innerText == 'MACs').click();"
    )
    order = "[...document.querySelectorAll('#ops tbody tr')].map(r => r.cells[0].innerText).join()"
    assert [page.value(step + order) for step in ("", click, click)] == ["0,1,2", "2,1,0", "0,1,2"]


def test_markup_in_a_name_stays_text_even_on_hover(made, page):
    page.open(made[1] / "report.html")
    assert page.value("document.querySelectorAll('img, h1 b').length") == 0
    assert page.value("document.querySelector('h1').innerText") == "<b>model"
    assert f"in{MARKUP}" in page.value("document.body.innerText")
    hover = "new PointerEvent('pointermove', {bubbles: true})"
    page.value(f"document.querySelector('.tile').dispatchEvent({hover})")
    assert MARKUP in page.value("document.querySelector('#tip:not([hidden])').innerText")
