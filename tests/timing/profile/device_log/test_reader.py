import csv

import models
import numpy as np
import pytest
from support import codes

import litegauge
from litegauge import UsageError
from litegauge.testing import Builder

NAMES = ["FULLY_CONNECTED", "RELU", "FULLY_CONNECTED"]
TICKS = [48_000_000, 1_600_000, 14_400_000]
HZ = 64_000_000


def network():
    b = Builder()
    x = b.relu(b.fully_connected(b.input((1, 4)), np.ones((4, 4))))
    return b.build(b.fully_connected(x, np.ones((2, 4))))


def logged(ticks=TICKS, names=NAMES):
    events = zip(names, ticks, strict=True)
    return "".join(f"{name} took {n} ticks ({1000 * n // HZ} ms).\n" for name, n in events)


CSV = '"Event","Tag","Ticks"\n' + "".join(f"{i},{NAMES[i]},{TICKS[i]}\n" for i in range(3))
PER_TAG = (
    '"Unique Tag","Total ticks across all events with that tag."\n'
    'FULLY_CONNECTED, 62400000\nRELU, 1600000\n"total number of ticks", 64000000\n'
)


@pytest.fixture
def read(tmp_path):
    def profile(text, model=None, **keywords):
        (tmp_path / "log.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        return litegauge.profile(model or network(), device_log=tmp_path / "log.txt", **keywords)

    return profile


@pytest.mark.parametrize(
    "text",
    [
        logged(),
        CSV,
        CSV + logged() + PER_TAG,
        CSV.replace(",", ";").replace("\n", "\r\n").lower(),
        logged().encode("utf-16"),
        ("\ufeff" + CSV).encode("utf-16-be"),
        CSV.replace("\n", "\r"),
        "".join(f"{i}.0,{NAMES[i]},{TICKS[i]}.0\n" for i in range(3)),
        "0,setup,7\n" + "".join(f"{i + 1},{NAMES[i]},{TICKS[i]}\n" for i in range(3)),
        b"\xff\x00boot v1.2\r\nsetup took 5 ticks (0 ms).\n" + logged().encode() + b"done\xfe",
        "".join(
            f"[00:01.{i}] \x1b[0;32mtflm:{x}\x1b[0m\n\n" for i, x in enumerate(logged().split("\n"))
        ),
    ],
)
def test_each_format_amid_other_output(read, text):
    result = read(text, tick_rate=HZ)
    assert [row.median_ns for row in result.operators] == [750e6, 25e6, 225e6]
    assert [row.share for row in result.operators] == [0.75, 0.025, 0.225]
    assert (result.total_ns, result.runs, result.warnings) == (1e9, 1, [])


def test_the_median_of_the_complete_invokes(read):
    invokes = [logged([n, 1000, 1000]) for n in (5000, 90_000, 7000)]
    result = read(logged(TICKS[1:], NAMES[1:]) + "".join(invokes), tick_rate=1e9)
    assert (result.operators[0].median_ns, result.runs) == (7000, 3)
    assert codes(result) == ["incomplete-invoke"]


def test_the_tick_rate_comes_from_the_milliseconds_or_there_are_no_times(read):
    inferred, unknown = read(logged()), read(CSV)
    assert (inferred.tick_rate_hz, codes(inferred)) == (HZ, ["tick-rate-inferred"])
    assert (unknown.total_ns, unknown.total_ticks, codes(unknown)) == (None, HZ, ["no-tick-rate"])
    assert [row.ticks for row in unknown.operators] == TICKS


def test_an_event_of_the_firmwares_own_may_fix_the_tick_rate(read):
    short = logged([900, 100, 500])
    assert read(short).tick_rate_hz is None
    assert read(short + "TenRuns took 64000000 ticks (1000 ms).\n").tick_rate_hz == HZ
    assert read(logged() + "Wait took 5000 ticks (5000 ms).\n").tick_rate_hz == HZ


@pytest.mark.parametrize("unit", [" us", "us", " \u00b5s.", " us (7 cycles)."])
def test_a_log_in_microseconds_needs_no_tick_rate(read, unit):
    events = zip(NAMES, [900, 100, 50], strict=True)
    text = "".join(f"{name} took {time}{unit}\n" for name, time in events)
    for result, warnings in ((read(text), []), (read(text, tick_rate=HZ), ["tick-rate-unused"])):
        assert [row.median_ns for row in result.operators] == [900e3, 100e3, 50e3]
        assert codes(result) == warnings


def test_a_table_of_totals_may_hold_the_firmwares_own_tags(read):
    text = PER_TAG.replace("RELU", "my step, 1000000\nRELU").replace("64000000", "65000000")
    assert read(text).total_ticks == HZ


def test_totals_by_tag_are_not_shared_out_among_ops(read):
    doubled = PER_TAG.replace("62400000", "124800000").replace(" 1600000", " 3200000")
    result = read(PER_TAG + doubled, tick_rate=HZ)
    assert [(row.ticks, row.timed_with) for row in result.operators] == [
        (62_400_000, [2]),
        (1_600_000, []),
        (None, [0]),
    ]
    assert [(each.name, each.share) for each in result.types] == [
        (NAMES[0], 0.975),
        ("RELU", 0.025),
    ]
    assert codes(result) == ["totals-only"]
    assert "only totals by op type, each table taken as one invoke" in result.warnings[0].message


def test_a_timer_that_is_too_coarse_for_the_ops_is_noticed(read):
    assert codes(read(logged([40, 1, 19]), tick_rate=1000)) == []
    result = read(logged([40, 1, 18]), tick_rate=1000)
    assert codes(result) == ["coarse-timer"]
    assert "An invoke took only 59 ticks" in result.warnings[0].message


def test_a_loops_inner_events_belong_to_the_loop(read):
    names = ["WHILE", "EQUAL", "ADD", "EQUAL", "ADD", "EQUAL"]
    result = read(logged([900, 100, 200, 100, 200, 100], names), models.endless(), tick_rate=1e9)
    assert (result.total_ns, result.warnings) == (900, [])


def test_an_invoke_in_which_the_timer_wrapped_is_left_out(read):
    result = read(logged([2**32 - 5, 10, 10]) + logged(), tick_rate=HZ)
    assert (result.total_ns, codes(result)) == (1e9, ["timer-wrapped"])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (logged([0, 0, 0]), "no timer"),
        (CSV.replace("48000000", '"48,000,000"'), "thousands separator"),
        (CSV.replace("48000000", "4.8E+07"), "have an exponent"),
        ("Ticks,Tag,Event\n500,RELU,0\n", "not in the order"),
        ("hello\n", "no MicroProfiler output"),
        (logged(names=["CONV_2D"] * 3), "no complete invoke"),
        (
            "boot\n" + logged(names=[*NAMES[:2], "TANH"]),
            "event 2, on line 4, is TANH, but op 2 of the model is FULLY_CONNECTED",
        ),
        (logged(TICKS[:2], NAMES[:2]), "the model has 3 ops .* and the log 2 events"),
        (CSV[:-3], "last line has no line end"),
        (CSV.replace("2,FULLY", "5,FULLY"), "numbers do not count up"),
        (PER_TAG.replace(" 1600000", " 3200000"), "65,600,000 ticks, not to its total of 64,000"),
        (PER_TAG.replace(" 1600000", " 16"), "62,400,016 ticks, not to its total of 64,000"),
        (PER_TAG.replace("RELU", "TANH"), "has a row for TANH"),
        (PER_TAG.replace("RELU, 1600000\n", ""), "has no row for RELU"),
    ],
)
def test_a_useless_log_is_diagnosed(read, text, words):
    with pytest.raises(UsageError, match=words):
        read(text)


def test_a_name_cannot_become_a_formula(read, tmp_path):
    code = "=Mystery"
    read(logged([500], [code]), models.custom(code), csv=tmp_path / "ops.csv")
    (row,) = csv.DictReader((tmp_path / "ops.csv").read_text().splitlines())
    assert row["name"] == "'=Mystery"
