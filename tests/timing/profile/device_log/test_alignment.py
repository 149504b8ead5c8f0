"""A damaged capture gives each op its own ticks or an error, never another op's or a part."""

import random

import pytest

from litegauge import UsageError
from litegauge.model.entry import select
from litegauge.testing import Builder
from litegauge.timing.profile.device_log.reader import read_device_log

MODELS = [
    "RELU RELU RELU",
    "RELU TANH RELU TANH",
    "RELU TANH RELU",
    "RELU RELU RELU TANH",
    "TANH RELU RELU",
    "RELU RELU TANH RELU",
    "RELU TANH LOGISTIC",
]
FORMS = ["log", "marked log", "microseconds", "csv", "totals"]
INVOKES = 4


def entry_of(tags):
    b = Builder()
    x = b.input((1, 4))
    for tag in tags:
        x = b.op(tag, x)
    return select(b.build(x))


def ticks_of(tags):
    return [1234 * 3**index for index in range(len(tags))]


def ticks_by_tag(tags):
    totals = dict.fromkeys(tags, 0)
    for tag, ticks in zip(tags, ticks_of(tags), strict=True):
        totals[tag] += ticks
    return totals


def invoke_lines(tags, form):
    events = list(zip(tags, ticks_of(tags), strict=True))
    log = [f"{tag} took {ticks} ticks ({ticks // 1000} ms)." for tag, ticks in events]
    rows = [f"{number},{tag},{ticks}" for number, (tag, ticks) in enumerate(events)]
    totals = [f"{tag}, {ticks}" for tag, ticks in ticks_by_tag(tags).items()]
    forms = {
        "log": log,
        "marked log": [*log, "score: 7"],
        "microseconds": [f"{tag} took {ticks} us" for tag, ticks in events],
        "csv": ['"Event","Tag","Ticks"', *rows],
        "totals": [
            '"Unique Tag","Total ticks across all events with that tag."',
            *totals,
            f'"total number of ticks", {sum(ticks_of(tags))}',
        ],
    }
    return [f"{line}\r\n" for line in forms[form]]


@pytest.fixture
def is_read(tmp_path):
    """Check that a capture gives the right ticks or is refused, and return which it was."""

    def check(text, tags, form, entry):
        path = tmp_path / "log.txt"
        path.write_bytes(text.encode())
        try:
            times = read_device_log(path, entry, 1e6)
        except UsageError:
            return False
        right = list(ticks_by_tag(tags).values()) if form == "totals" else ticks_of(tags)
        assert list(times.ticks.values()) == right, text
        return True

    return check


def is_inside_a_line(text, place):
    return "\n" not in text[place - 1 : place + 2] and "\r" not in text[place - 1 : place + 1]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("model", MODELS)
def test_a_capture_that_is_cut_or_lacks_lines(is_read, model, form):
    tags = model.split()
    entry = entry_of(tags)
    lines = invoke_lines(tags, form) * INVOKES
    text = "".join(lines)
    length = len(text) // INVOKES
    generator = random.Random(model + form)

    damaged = []
    for _ in range(15):
        start = generator.randrange(1, length)
        end = len(text) - generator.randrange(1, length)
        damaged += [text[start:], text[:end]]
        # Cut between lines at both ends, a bare Log() can be the same text as a whole one.
        if form == "csv" or is_inside_a_line(text, start):
            damaged.append(text[start:end])
        lost = generator.randrange(len(lines))
        count = generator.randint(1, 2)
        damaged.append("".join(lines[:lost] + lines[lost + count :]))

    assert is_read(text, tags, form, entry)
    were_read = [is_read(each, tags, form, entry) for each in damaged]
    if form in ("csv", "totals") or model == "RELU TANH LOGISTIC":
        assert all(were_read)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("model", MODELS[:4])
def test_where_no_median_can_hide_a_wrong_invoke(is_read, model, form):
    tags = model.split()
    entry = entry_of(tags)
    lines = invoke_lines(tags, form)
    text = "".join(lines)
    assert is_read(text, tags, form, entry)
    for end in range(len(text) - 12, len(text)):
        is_read(text[:end], tags, form, entry)
    twice = lines * 2
    for lost in range(len(twice)):
        for count in (1, 2):
            is_read("".join(twice[:lost] + twice[lost + count :]), tags, form, entry)


def test_a_line_between_invokes_shows_where_repeating_ops_start(is_read, tmp_path):
    tags = ["RELU"] * 3
    entry = entry_of(tags)
    marked = invoke_lines(tags, "marked log") * INVOKES
    assert is_read("".join(marked[1:-3]), tags, "log", entry)
    path = tmp_path / "bare.txt"
    path.write_text("".join((invoke_lines(tags, "log") * INVOKES)[1:]))
    with pytest.raises(UsageError, match="the names of the 3 ops repeat"):
        read_device_log(path, entry, 1e6)


def test_a_row_that_runs_into_the_next_is_no_event(is_read):
    tags = ["RELU", "TANH"]
    for rest in ('"Event","Tag","Ticks"\n', "0,RELU,1234\n"):
        assert not is_read("0,RELU,1234\n1,TANH,37" + rest, tags, "csv", entry_of(tags))
