"""--details and --top."""

import models
import pytest

from litegauge.render.abridging import abridged, whole
from litegauge.render.blocks import Cut, Details, Table, Text

ROWS = [(str(index), f"layer_{index}") for index in range(30)]


def table(**cut):
    return Table(("#", "name"), "rn", ROWS, Cut("op", 5, **cut))


def shown(parts, *messages, details=False, top=None):
    """The indices of the table's rows, and the lines after it."""
    blocks = abridged(parts, messages, details=details, top=top)
    [found] = [block for block in blocks if isinstance(block, Table)]
    after = blocks[blocks.index(found) + 1 :]
    return [int(row[0]) for row in found.rows], [block.text for block in after]


def test_the_heaviest_rows_stay_in_their_order_and_a_line_counts_the_rest():
    heavy = table(weights=[index % 10 for index in range(30)], summary=lambda rows: f"{sum(rows)}")
    assert shown([heavy], top=3) == ([9, 19, 29], ["27 more ops: 378. --top 30 shows all."])
    assert shown([table()]) == ([0, 1, 2, 3, 4], ["25 more ops. --top 30 shows all."])
    assert shown([table()], top=30) == shown([table()], details=True) == (list(range(30)), [])


def test_the_default_does_not_cut_a_table_to_save_a_few_rows():
    short = Table(("#", "name"), "rn", ROWS[:8], Cut("op", 5))
    assert shown([short]) == (list(range(8)), [])
    assert shown([short], top=7)[1] == ["1 more op. --top 8 shows all."]


@pytest.mark.parametrize(
    ("message", "named"),
    [
        ("Op 17 (ADD) takes int8; op 21 (ADD) too.", [17, 21]),
        ("ops 7, 9 and 12 (FlexAddV2): 13 of them", [7, 9, 12]),
        ("op 7 (ADD), 9 (MUL): it crashed", [7, 9]),
        ("at ops 11 to 13 (CONV_2D)", [11, 12, 13]),
        ("It took 17 runs at the top 3.", []),
    ],
)
def test_an_op_that_a_warning_or_the_answer_names_is_never_left_out(message, named):
    ops = table(names=range(30))
    assert shown([ops], message, top=1)[0] == [0, *named]
    assert shown([Text(message, "bad"), ops], top=1)[0] == [0, *named]


def test_a_name_counts_only_as_a_whole_word():
    named = table(names=[name for _, name in ROWS])
    assert shown([named], "Output 'layer_25' is NaN.", top=1)[0] == [0, 25]


def test_details_are_announced_and_other_formats_get_everything():
    parts = [table(), Details("a", [Text("A")]), Details("b", []), Details("c", [Text("C")])]
    assert shown(parts, top=30)[1] == ["--details adds a and c."]
    assert shown(parts, details=True, top=30)[1] == ["A", "C"]
    assert whole(parts) == [table(), Text("A"), Text("C")]


def test_the_flags_change_only_what_is_printed(cli, saved, tmp_path):
    path = saved(models.dense(layers=30))
    outcome = cli("inspect", path, "--top", 2, "--csv", tmp_path / "ops.csv")
    assert "28 more ops: 93.3% of the MACs. --top 30 shows all." in outcome.out
    assert len((tmp_path / "ops.csv").read_text().splitlines()) == 31
    assert len(cli("inspect", path, "--top", 2, "--json").json["operators"]) == 30
    assert "10 more ops" in cli("inspect", path).out
    assert "more ops" not in cli("inspect", path, "--details").out
    refused = cli("inspect", path, "--top", 0)
    assert (refused.code, refused.err) == (2, "error: --top must be at least 1, not 0\n")
