import pytest

from litegauge import UsageError, units


def test_durations_as_people_type_them():
    assert [units.parse_seconds(text) for text in ("2", "5 MS", "250µs")] == [2, 0.005, 0.00025]


def test_sizes_as_people_type_them():
    assert [units.parse_bytes(text) for text in (4096, "4k", "4 KiB")] == [4096] * 3
    with pytest.raises(UsageError, match="ambiguous"):
        units.parse_bytes("64KB")


def test_a_duration_is_worded_in_the_unit_that_it_rounds_to():
    assert [units.duration(ns) for ns in (12, 999.7, 15_300)] == ["12 ns", "1.00 us", "15.3 us"]


def test_only_a_long_name_loses_its_middle():
    assert units.brief_name("x" * 75) == "x" * 75
    assert units.brief_name("a" * 100 + "z" * 100) == "a" * 36 + "..." + "z" * 36
