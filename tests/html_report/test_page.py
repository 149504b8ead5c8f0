"""The page in a real browser."""

import pytest
from browser import CHROMIUM, browser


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
