import pytest
from msgspec.structs import replace

import litegauge
from litegauge.backends import BACKENDS, TFLITE_MICRO, Backend
from litegauge.render import html
from litegauge.render.blocks import Bar, Bars, Table, Text
from litegauge.render.views import diff, fit, profile, view

# One block of each type, since a page that cut the view by type would trip over one of them.
EXTRA = [Text("Extra", "heading"), Table(["extra"], "l", [["row"]]), Bars([Bar("extra", 1, "1")])]
VIEWS = {"profile": profile, "diff": diff, "fit": fit}
NOT_ON_THE_PAGE = {"verdict", "ops", "usage_chart"}
SECTIONS = [(kind, name) for kind, module in VIEWS.items() for name in module.Sections._fields]


def result_of(made, kind):
    return next(result for result in made.result.results if result.kind == kind)


def page_of(result, folder):
    litegauge.report(result, folder / "page.html")
    return (folder / "page.html").read_text("utf-8")


@pytest.mark.parametrize(("kind", "section"), SECTIONS)
def test_extra_blocks_in_a_view_do_not_shift_the_page(made, kind, section, monkeypatch, tmp_path):
    result = result_of(made, kind)
    page_before = page_of(result, tmp_path)
    blocks_before = view(result)
    sections = VIEWS[kind].sections(result)
    longer = sections._replace(**{section: EXTRA + getattr(sections, section)})
    monkeypatch.setattr(VIEWS[kind], "sections", lambda result: longer)

    page = page_of(result, tmp_path)

    assert len(view(result)) == len(blocks_before) + len(EXTRA)
    extra = html.text(EXTRA)
    assert page.count(extra) == (0 if section in NOT_ON_THE_PAGE else 1)
    assert page.replace(extra, "").split() == page_before.split()


def test_the_page_leaves_out_what_its_answers_and_charts_replace(made):
    page = made.path.read_text("utf-8")
    assert html.escaped(diff.sentence(result_of(made, "diff"))) not in page
    assert page.count(html.escaped(fit.sentence(result_of(made, "fit")))) == 1
    assert "Bytes in use in the head" not in page
    assert page.index("arena bytes") < page.index("offset by op") < page.index("alive at the peak")


@pytest.fixture
def board(monkeypatch):
    """The name of a backend that runs TFLite Micro on a device, and times it there."""
    backend = Backend(
        name="board",
        runtime=TFLITE_MICRO,
        has_own_clock=True,
        has_fresh_processes=False,
        has_native_profiler=True,
    )
    monkeypatch.setitem(BACKENDS, backend.name, backend)
    return backend.name


def shown_everywhere(result, folder):
    return [html.text(view(result)), page_of(result, folder)]


@pytest.mark.parametrize("runs", [1, 30])
def test_a_boards_benchmark_is_shown_as_the_devices_own(made, board, runs, tmp_path):
    bench = result_of(made, "bench")
    measured = bench.benchmarks[0]
    same_each_time = dict.fromkeys(("min_ns", "median_ns", "p90_ns", "p99_ns", "max_ns"), 2_000_000)
    on_board = replace(
        measured,
        backend=board,
        label=board,
        host=replace(measured.host, litert=None, micro="1.2"),
        memory=None,
        call_floor_ns=None,
        warmup=None,
        latency=replace(
            measured.latency, count=runs, median_low_ns=None, median_high_ns=None, **same_each_time
        ),
        processes=[replace(measured.processes[0], samples_ns=[2_000_000] * runs)],
    )
    for benchmarks in ([on_board], [on_board, measured]):
        result = replace(bench, benchmarks=benchmarks, failures=[], warnings=[])
        for text in shown_everywhere(result, tmp_path):
            assert "2.00 ms" in text
            assert "TFLite Micro 1.2" in text
            assert "microcontroller" not in text

    stand_in = replace(bench, benchmarks=[replace(on_board, backend="micro")], failures=[])
    for text in shown_everywhere(stand_in, tmp_path):
        assert "not a microcontroller" in text


def test_a_boards_profile_is_shown_as_the_devices_own(made, board, tmp_path):
    measured = result_of(made, "profile")
    machine = replace(measured.runtime_host, litert=None, micro="1.2")
    for backend, is_stand_in in ((board, False), ("micro", True)):
        settings = measured.settings | {"backend": backend}
        result = replace(measured, settings=settings, runtime_host=machine, call_floor_ns=None)
        for text in shown_everywhere(result, tmp_path):
            assert "TFLite Micro 1.2" in text
            assert ("a microcontroller splits them differently" in text) == is_stand_in
