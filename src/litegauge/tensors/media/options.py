"""The options that say how images and WAV files become an input, checked."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
from msgspec import Struct, structs

from litegauge.errors import UsageError, choices
from litegauge.options.keywords import InputOptions
from litegauge.options.table import RESIZE_MODES, flag_of
from litegauge.tensors.formats.suffixes import AUDIO, IMAGES

# The kinds of file that each option is for.
_KINDS = {"resize": (IMAGES,), "bgr": (IMAGES,), "normalize": (IMAGES, AUDIO), "hop": (AUDIO,)}


class MediaOptions(Struct, frozen=True):
    """Each is None if it was not given. `normalize` has a mean and a deviation for each channel."""

    resize: str | None
    normalize: list[list[float]] | None
    bgr: bool | None
    hop: int | None

    def settings(self) -> dict[str, Any]:
        """Those that were given, as a result's `settings` hold them."""
        return {name: value for name, value in structs.asdict(self).items() if value is not None}

    def refuse_unused(self, kinds: Collection[str]) -> None:
        """Refuse an option that would do nothing to files of these kinds."""
        for name in self.settings():
            if not any(kind in kinds for kind in _KINDS[name]):
                meant_for = " or ".join(_KINDS[name])
                message = f"{flag_of(name)} is for {meant_for}, but litegauge reads none here"
                raise UsageError(message, "Leave it out.")


def media_options(options: InputOptions) -> MediaOptions:
    """Check the options' values, whatever the model and the files."""
    resize = options.get("resize")
    if resize is not None:
        resize = str(resize).lower()
        if resize not in RESIZE_MODES:
            raise UsageError(f"there is no --resize '{resize}'", choices(resize, RESIZE_MODES))
    hop: object = options.get("hop")
    if hop is not None and not (isinstance(hop, int | np.integer) and hop > 0):
        raise UsageError(f"--hop must be a positive number of samples, not {hop!r}")
    normalize = options.get("normalize")
    return MediaOptions(
        resize=resize,
        normalize=None if normalize is None else _pairs(normalize),
        bgr=True if options.get("bgr") else None,
        hop=None if hop is None else int(hop),
    )


def _pairs(given: Any) -> list[list[float]]:
    """Read one pair, three pairs, or three means and then three deviations."""
    if isinstance(given, list | tuple) and all(isinstance(each, str) for each in given):
        given = " ".join(given)  # A repeated flag.
    try:
        numbers = np.atleast_2d(
            np.array(_groups(given) if isinstance(given, str) else given, float)
        )
    except (ValueError, TypeError):
        numbers = np.empty(0)
    if numbers.shape == (2, 3):
        numbers = numbers.T
    if numbers.shape not in ((1, 2), (3, 2)) or not np.isfinite(numbers).all():
        raise UsageError(
            f"--normalize takes MEAN,STD, or three such pairs, not {given!r}",
            "Write it like 127.5,127.5 or 123.7,58.4:116.3,57.1:103.5,57.4.",
        )
    if (numbers[:, 1] <= 0).any():
        raise UsageError(f"each STD of --normalize must be above 0, not as in {given!r}")
    pairs: list[list[float]] = numbers.tolist()
    return pairs


def _groups(text: str) -> list[list[str]]:
    tight = re.sub(r"\s*,\s*", ",", text.strip(" []()"))
    return [group.split(",") for group in re.split(r"[\s:;]+", tight)]
