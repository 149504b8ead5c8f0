"""The page in a real browser."""

import re

import models
import pytest
from browser import CHROMIUM, browser

import litegauge
from litegauge.render import html
from litegauge.render.views import view
from litegauge.testing import Builder


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("Chromium is absent")
    with browser(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.mark.parametrize(("width", "scheme"), [(1100, "light"), (360, "dark")])
def test_the_page_is_silent_offline_and_fits(made, page, width, scheme):
    page.open(made.path, width, scheme)
    assert page.value("document.documentElement.scrollWidth") <= width
    ground = page.value("getComputedStyle(document.body).backgroundColor")
    assert (ground == "rgb(255, 255, 255)") == (scheme == "light")
    assert page.value("document.querySelectorAll('svg').length") >= 6
    assert not page.heard("Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled")
    urls = [each["request"]["url"] for each in page.heard("Network.requestWillBeSent")]
    assert [url for url in urls if not url.startswith("data:")] == [made.path.as_uri()]


def test_the_op_table_sorts_by_value(made, page):
    page.open(made.path)
    click = (
        "[...document.querySelectorAll('#ops button')].find(b => b.innerText == 'MACs').click();"
    )
    order = "[...document.querySelectorAll('#ops tbody tr')].map(r => r.cells[0].innerText).join()"
    assert [page.value(step + order) for step in ("", click, click)] == ["0,1,2", "2,1,0", "0,1,2"]


def test_markup_in_a_name_stays_text_even_on_hover(made, page):
    page.open(made.path)
    assert page.value("document.querySelectorAll('img, h1 b').length") == 0
    assert page.value("document.querySelector('h1').innerText") == "<b>model"
    assert f"in{made.markup}" in page.value("document.body.innerText")
    hover = "new PointerEvent('pointermove', {bubbles: true})"
    page.value(f"document.querySelector('.tile').dispatchEvent({hover})")
    assert made.markup in page.value("document.querySelector('#tip:not([hidden])').innerText")


def card(page, kind):
    """The text of an answer's card that can be seen."""
    return page.value(f"document.querySelector('.answer[data-kind={kind}]').innerText")


def section(page, topic):
    return page.value(f"document.getElementById('{topic}').innerText")


def texts(page, selector):
    return page.value(f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)")


def open_report(page, folder, *results):
    report = litegauge.report(results, folder / "r.html")
    page.open(folder / "r.html")
    return report


@pytest.fixture(scope="module")
def for_board(sources, tmp_path_factory):
    path = tmp_path_factory.mktemp("board") / "r.html"
    litegauge.report(sources, path, board="nano33ble")
    return path


def test_a_board_comes_before_the_computer(for_board, page):
    page.open(for_board, 1280)
    assert texts(page, ".headline > :first-child") == ["How fast?", "Will it fit?", "Is it right?"]
    titles = texts(page, "h2")
    assert titles[0] == "Estimated time by op"
    assert titles.index("Memory on a microcontroller") < titles.index("Latency on this computer")
    assert texts(page, "#ops th")[2] == "time on nano33ble (estimate)"
    assert not texts(page, ".listed")


@pytest.mark.parametrize("width", [320, 390, 768])
def test_nothing_is_cut_off_on_a_small_screen(for_board, page, width):
    page.open(for_board, width)
    shown = "[...document.querySelectorAll('td, th, text, figcaption, dd')]"
    outside = f"e.getBoundingClientRect().left < 0 || e.getBoundingClientRect().right > {width}"
    assert page.value(f"{shown}.filter(e => {outside}).map(e => e.textContent)") == []
    scrolling = "[...document.querySelectorAll('.scroll')].some(e => e.scrollWidth > e.clientWidth)"
    assert not page.value(scrolling)
    time = "document.querySelector('#ops.listed tbody td:nth-child(3)')"
    assert "time on" in page.value(f"getComputedStyle({time}, '::before').content")


def test_every_warning_is_seen_once_and_the_page_has_a_date(made, page):
    page.open(made.path)
    seen = page.value("document.body.innerText")
    assert all(seen.count(warning.message) == 1 for warning in made.result.warnings)
    assert f"report of {made.result.date[:10]}" in seen


def test_a_mistyped_tensor_is_named_on_the_card(page, tmp_path):
    builder = Builder()
    x = builder.input((1, 192), "int8", scale=0.01)
    middle = builder.add(x, x, scale=0.01, name="middle")
    sound = builder.build(builder.add(middle, x, scale=0.01))
    names = [tensor.name for tensor in sound.graph.subgraphs[0].tensors]
    diff = litegauge.diff(models.edited(sound, names.index("middle"), type="float32"))
    open_report(page, tmp_path, diff)

    (micro,) = (each for each in diff.comparisons if each.verdict == "mismatch")
    steps = f"{micro.graph[0].max_error:.0f} steps"
    for words in ("Mismatch on micro", "0 (ADD)", "1 (ADD)", "'middle' is float32", steps):
        assert words in card(page, "diff")
    assert f"{steps} in the whole model" in section(page, "diff")
    assert "--atol" not in section(page, "diff")


def test_each_map_has_the_tables_of_its_own_target(made, page):
    page.open(made.path)
    titles = texts(page, "#fit figcaption, #fit th:first-child")
    targets = re.findall(r"on (cortex[\w-]+)", " ".join(titles))
    assert targets[::2] == targets[1::2]
    assert len(set(targets)) == 3
    assert texts(page, "#ops th")[-1].endswith(targets[0])


def test_the_map_names_ops_by_their_own_subgraph(page, tmp_path):
    fit = litegauge.fit(models.counter(), target="cortex-m4", no_run=True)
    open_report(page, tmp_path, fit)
    assert texts(page, "#fit text.middle") == ["0", "1:0", "1:1", "1", "2", "3", "4"]
    assert "at op 3 (ADD)" in texts(page, "#fit figcaption")[0]


def test_ops_that_tie_for_the_peak_are_all_named(page, tmp_path):
    fit = litegauge.fit(models.dense(layers=4), target="cortex-m4", no_run=True)
    open_report(page, tmp_path, fit)
    assert "ops 0 to 3 (FULLY_CONNECTED)" in texts(page, "#fit figcaption")[0]
    assert "ops 0 to 3 (FULLY_CONNECTED)" in html.text(view(fit))


def test_shapes_sort_by_their_number_of_elements(page, tmp_path):
    builder = Builder()
    wide = builder.concatenation(*[builder.input((1, 10))] * 10, axis=1)
    tall = builder.reshape(builder.input((6,)), (2, 3))
    open_report(page, tmp_path, litegauge.inspect(builder.build(wide, tall)))
    page.value("document.querySelector('#ops th:nth-child(3)').click()")
    assert texts(page, "#ops td:nth-child(3)") == ["1x100", "2x3"]  # The largest comes first.


def test_print_repeats_the_op_tables_header(made, page):
    """On later pages, Chromium leaves out any button that has a box of its own."""
    page.open(made.path)
    page.call("Emulation.setEmulatedMedia", media="print")
    display = "getComputedStyle(document.querySelector('#ops {}')).display"
    assert page.value(display.format("thead")) == "table-header-group"
    assert page.value(display.format("button")) == "contents"
