"""Whether the memory of a run grows with the number of images in its folder."""

import tempfile
from pathlib import Path

import numpy as np
from _common import LITEGAUGE, peak_bytes, report
from PIL import Image


def peak_for(count):
    with tempfile.TemporaryDirectory() as folder:
        images = Path(folder) / "images"
        images.mkdir()
        for number in range(count):
            Image.fromarray(np.full((96, 96, 3), number % 256, np.uint8)).save(
                images / f"{number}.png"
            )
        output = Path(folder) / "scores.npy"
        return peak_bytes([LITEGAUGE, "run", "sample:mobilenet", "--inputs", images, "-o", output])


report(
    "run's peak memory on 10,000 images, over 1,000",
    peak_for(10_000) / peak_for(1_000),
    at_most=1.1,
)
