"""Find a channel of a layer whose error is more than rounding can cause."""

import numpy as np

from litegauge.model.dtypes import Array

# Beside what rounding explains, a channel may be off by this share of its root mean square, or of
# the layer's if that is more.
_SPARE_SHARE = 0.05


class ChannelErrors:
    """Sums of squares for each index of a tensor's last axis, over all cases."""

    def __init__(self, channels: int) -> None:
        self.channels = channels
        self._rows = 0
        self._signal = np.zeros(channels)
        self._error = np.zeros(channels)

    def add(self, signal: Array, error: Array) -> None:
        """Count one case: the flat values that the layer should give, and their errors."""
        self._rows += signal.size // self.channels
        self._signal += np.square(signal).reshape(-1, self.channels).sum(axis=0)
        self._error += np.square(error).reshape(-1, self.channels).sum(axis=0)

    def worst(self, rounding: Array | float) -> tuple[int, float, float] | None:
        """The channel that is furthest beyond its allowance, with its error and that allowance.

        `rounding` is the error that is expected of every channel, or of each. The result is None
        if all are within their allowance.
        """
        rows = max(self._rows, 1)
        signal = np.sqrt(np.maximum(self._signal, self._signal.mean()) / rows)
        error = np.sqrt(self._error / rows)
        allowed = rounding + _SPARE_SHARE * signal
        is_wrong = error > allowed
        if not is_wrong.any():
            return None
        channel = int(np.where(is_wrong, error - allowed, -1).argmax())
        return channel, float(error[channel]), float(allowed[channel])
