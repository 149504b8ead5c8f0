"""The tilings of a region that the search tries: a few plain ones, and small changes to those."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from litegauge.hardware.targets import Target
from litegauge.micro.regions.cuts import CHANNELS
from litegauge.micro.regions.finding import Region
from litegauge.micro.regions.windows import Window
from litegauge.micro.shrink.tiling.bands import Tiling, can_be_padded
from litegauge.micro.shrink.tiling.costs import Option

MAX_BANDS = 40
# Optimized kernels take channels in groups. The cycle table shows what CMSIS-NN loses on the rest,
# but not that ESP-NN leaves its vector code.
_CHANNEL_GROUP = 4
_ESP_NN_CHANNEL_GROUP = 16


def styles(region: Region, targets: Sequence[Target]) -> list[Tiling]:
    """The region in one band: with wrong rows left in, cropped at once, and never computed."""
    step = 1
    if region.axis == CHANNELS:
        has_esp_nn = any(target.kernels.esp_nn for target in targets)
        step = _ESP_NN_CHANNEL_GROUP if has_esp_nn else _CHANNEL_GROUP
    plain = Tiling(region, (region.ops[-1].output.shape[region.axis],), step)
    paddable = _paddable(region)
    cropped = replace(plain, cropped=_croppable(region))
    # A strided op has the larger tensor at its input, which a PAD would double.
    unstrided = frozenset(index for index, window in paddable.items() if window.stride == 1)
    return list(dict.fromkeys([plain, cropped, replace(cropped, padded=unstrided)]))


def in_even_bands(tiling: Tiling, count: int) -> Tiling | None:
    """The tiling with this many bands of nearly one size, or None if there are too few rows."""
    step = tiling.step
    steps, rest = divmod(sum(tiling.sizes), step)
    if not 2 <= count <= min(steps, MAX_BANDS):
        return None
    thin, taller_count = divmod(steps, count)
    sizes = [thin * step] * count
    sizes[-1] += rest
    # The outer bands overlap only one other, and the early ones wait with the fewest results.
    for band in [0, count - 1, *range(1, count - 1)][:taller_count]:
        sizes[band] += step
    return replace(tiling, sizes=tuple(sizes))


def neighbours(tiling: Tiling) -> Iterator[Tiling]:
    """Yield the tilings that differ from this one in one choice."""
    for change in (-2, -1, 1, 2):
        recut = in_even_bands(tiling, len(tiling.sizes) + change)
        if recut:
            yield recut
    yield replace(tiling, cuts_first=not tiling.cuts_first)
    for index in sorted(_croppable(tiling.region) - tiling.padded):
        yield replace(tiling, cropped=tiling.cropped ^ {index})
    for index in _paddable(tiling.region):
        yield replace(tiling, padded=tiling.padded ^ {index})


def with_a_row_moved(option: Option) -> Iterator[Tiling]:
    """Yield the tilings in which the band with the highest peak gives a row to a low one."""
    tiling = option.tiling
    step = tiling.step
    *lower, highest = sorted(range(len(tiling.sizes)), key=option.band_peaks.__getitem__)
    if tiling.sizes[highest] < 2 * step:
        return
    for band in lower[:2]:
        sizes = list(tiling.sizes)
        sizes[highest] -= step
        sizes[band] += step
        yield replace(tiling, sizes=tuple(sizes))


def _paddable(region: Region) -> dict[int, Window]:
    """The windows of the ops that a PAD can serve, by the op's index."""
    return {
        op.place.index: cut.window
        for op, cut in zip(region.ops, region.cuts, strict=True)
        if isinstance(cut.window, Window) and can_be_padded(op, cut.window)
    }


def _croppable(region: Region) -> frozenset[int]:
    """The ops that may be offered more rows than they need: those after a window of several."""
    for op, cut in zip(region.ops, region.cuts, strict=True):
        if isinstance(cut.window, Window) and cut.window.size > 1:
            return frozenset(range(op.place.index + 1, region.stop))
    return frozenset()
