from itertools import combinations, product

import pytest

from litegauge.micro.regions.windows import Border, Span, Window, smallest_band


def taps(rows, size, stride, is_same):
    """For each output row, the input rows under its window, with None for padding."""
    count = -(-rows // stride) if is_same else (rows - size) // stride + 1
    above = max(0, (count - 1) * stride + size - rows) // 2 if is_same else 0
    starts = [row * stride - above for row in range(count)]
    return [[at if 0 <= at < rows else None for at in range(s, s + size)] for s in starts]


@pytest.mark.parametrize("is_same", [True, False])
def test_a_band_gives_each_wanted_row_the_taps_that_it_has_in_the_whole(is_same):
    for rows, size, stride in product(range(7, 13), (1, 2, 3, 4, 5, 7), (1, 2, 3)):
        window = Window(rows, size, stride, is_same)
        whole = taps(rows, size, stride, is_same)
        for start, stop in combinations(range(len(whole) + 1), 2):
            band = smallest_band(window, Span(start, stop), Span(start, stop))
            first = window.computes(band).start
            own = taps(band.size, size, stride, is_same)[start - first : stop - first]
            moved = [[None if at is None else at + band.start for at in row] for row in own]
            assert moved == whole[start:stop]


def test_a_band_is_no_taller_than_the_phase_demands():
    rows = Span(2, 4)
    assert smallest_band(Window(12, 3, 1, is_same=True), rows, rows) == (1, 5)
    assert smallest_band(Window(12, 3, 2, is_same=False), rows, rows) == (4, 9)
    assert smallest_band(Window(12, 3, 2, is_same=True), rows, rows) == (4, 10)
    assert smallest_band(Window(13, 3, 2, is_same=True), rows, rows) == (2, 9)


def test_a_band_of_nothing_but_padding_reads_the_nearest_row():
    border = Border(rows=5, above=3)
    assert [border.reads(Span(*rows)) for rows in ((0, 2), (2, 5), (9, 11))] == [
        (0, 1),
        (0, 2),
        (4, 5),
    ]
