"""Where the scaling of pixels comes from."""

import numpy as np
import pytest
from described import described
from models import passing
from PIL import Image
from support import codes

from litegauge import UsageError
from litegauge.tensors.feed import Feed

SHAPE = (1, 2, 2, 3)
FLOAT = passing(SHAPE)
INT8 = passing(SHAPE, "int8", scale=1 / 128)


@pytest.fixture
def path(tmp_path):
    Image.new("RGB", (2, 2), (0, 64, 255)).save(tmp_path / "blue.png")
    return tmp_path / "blue.png"


def pixel(feed):
    return feed.case(0)[0][0, 0, 0].tolist()


def test_eight_bits_take_the_pixels_and_a_float_is_never_guessed(path):
    assert pixel(Feed(passing(SHAPE, "uint8", scale=0.3, zero_point=7), inputs=path)) == [
        0,
        64,
        255,
    ]
    assert pixel(Feed(INT8, inputs=path)) == [-128, -64, 127]
    for model in (FLOAT, passing(SHAPE, "int16", scale=0.01)):
        with pytest.raises(UsageError, match=r"(?s)does not say how.*--normalize 127\.5,127\.5"):
            Feed(model, inputs=path)


@pytest.mark.parametrize(
    "given",
    [
        "0,1:32,2:55,4",
        "0, 1; 32, 2; 55, 4",
        ["0,1", "32,2", "55,4"],
        "0,32,55:1,2,4",
        [(0, 1), (32, 2), (55, 4)],
        ([0, 32, 55], [1, 2, 4]),
    ],
)
def test_a_pair_for_each_channel(path, given):
    assert pixel(Feed(FLOAT, inputs=path, normalize=given)) == [0, 16, 50]


def test_the_pairs_follow_the_order_that_the_model_gets(path):
    assert pixel(Feed(FLOAT, inputs=path, normalize="55,4:32,2:0,1", bgr=True)) == [50, 16, 0]


@pytest.mark.parametrize("given", ["1", "1,2,3,4,5,6", "0,0", "a,b", "nan,1", "0,1:0,1", "", {}])
def test_a_bad_or_ambiguous_normalization_is_refused(path, given):
    with pytest.raises(UsageError, match="--normalize"):
        Feed(FLOAT, inputs=path, normalize=given)


def test_a_normalization_that_cannot_be_meant_is_warned_of(path):
    assert codes(Feed(FLOAT, inputs=path, normalize=(0.5, 0.5))) == ["normalize-units"]
    assert codes(Feed(INT8, inputs=path, normalize=(0, 1))) == ["clipped-values"]
    fitting = Feed(INT8, inputs=path, normalize=(0, 256))
    assert (pixel(fitting), codes(fitting)) == ([0, 32, 127], [])


def test_metadata_is_used_unless_the_flag_overrides_it_or_the_input_cannot_hold_it(path):
    stated = [{"mean": [64], "std": [2]}]
    feed = Feed(described(FLOAT, inputs=stated), inputs=path)
    assert pixel(feed) == [-32, 0, 95.5]
    assert "(pixel - 64) / 2 from the metadata" in feed.settings["prepared"]["x"]
    assert pixel(Feed(described(FLOAT, inputs=stated), inputs=path, normalize="0,1")) == [
        0,
        64,
        255,
    ]
    assert pixel(Feed(described(INT8, inputs=stated), inputs=path)) == [-128, -64, 127]
    fitting = described(INT8, inputs=[{"mean": [0], "std": [256]}])
    assert pixel(Feed(fitting, inputs=path)) == [0, 32, 127]


def test_a_float_model_gets_the_real_values_of_its_quantized_twin(path):
    assert pixel(Feed(FLOAT, inputs=path, twin=INT8)) == [-1, -0.5, 127 / 128]
    assert pixel(Feed(INT8, inputs=path, twin=FLOAT).for_twin()) == [-1, -0.5, 127 / 128]
    with pytest.raises(UsageError, match="does not say how"):
        Feed(FLOAT, inputs=path, twin=FLOAT)


def test_an_option_for_images_is_refused_without_any():
    with pytest.raises(UsageError, match="--normalize is for images or WAV files"):
        Feed(FLOAT, inputs=np.zeros(SHAPE), normalize="0,255")
