"""Images become an input: size, colour, layout and orientation."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from models import passing
from PIL import Image, ImageOps

import litegauge
from litegauge import UsageError
from litegauge.tensors.feed import Feed

PIXELS = np.random.default_rng(0).integers(0, 256, (4, 6, 3), np.uint8)


@pytest.fixture
def photo(tmp_path):
    def save(pixels=PIXELS, name="photo.png", **keywords):
        image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
        image.save(tmp_path / name, **keywords)
        return tmp_path / name

    return save


def read(shape, path, /, **options):
    return Feed(passing(shape, "uint8"), inputs=path, **options).case(0)[0]


def test_each_layout_gets_the_same_pixels(photo):
    grey = np.asarray(Image.fromarray(PIXELS).convert("L"))
    expected = {
        (1, 4, 6, 3): PIXELS,
        (4, 6, 3): PIXELS,
        (1, 3, 4, 6): PIXELS.transpose(2, 0, 1),
        **dict.fromkeys(
            [(1, 4, 6, 1), (1, 1, 4, 6), (1, 4, 6), (-1, 4, 6), (4, 6), (-1, 24)], grey
        ),
    }
    for shape, pixels in expected.items():
        values = read(shape, photo())
        assert values.shape == tuple(map(abs, shape))
        assert values.ravel().tolist() == pixels.ravel().tolist()
    assert np.array_equal(read((4, 6, 3), photo(), bgr=True), PIXELS[..., ::-1])


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((1, 3, 8, 3), {}, "channels first or last"),
        ((1, 8, 8, 5), {}, "no 1 or 3 channels"),
        ((2, 8, 8, 3), {}, "more than one image\nTry --shape x=1x8x8x3"),
        ((1, 72), {}, "no height and width"),
        ((1, 8, 8, 1), {"bgr": True}, "takes grey images"),
        ((1, 8, 8, 1), {"normalize": [(0, 1)] * 3}, "takes grey images"),
        ((1, 8, 8, 3), {"hop": 3}, "--hop is for WAV files"),
        ((1, 8, 8, 3), {"resize": "fit"}, "stretch, crop, pad"),
        ((1, -1, -1, 3), {"resizable": False}, "would run here as 1x1x1x3"),
    ],
)
def test_an_input_that_is_not_plainly_an_image_is_refused(photo, shape, options, message):
    with pytest.raises(UsageError, match=message):
        read(shape, photo(), **options)


def test_stretch_crop_and_pad(photo):
    bands = np.repeat(np.uint8([[10, 200, 30]]), 8, axis=0).repeat(8, axis=1)  # 8 x 24
    path = photo(bands)
    assert read((12, 12), path)[0, [0, 6, 11]].tolist() == [10, 200, 30]
    assert (read((8, 8), path, resize="crop") == 200).all()
    assert np.array_equal(read((24, 24), path, resize="pad"), np.pad(bands, ((8, 8), (0, 0))))
    assert read((8, 8), photo(np.full((1, 500), 9, np.uint8)), resize="pad").sum() == 8 * 9


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tiff", ".webp"])
def test_exif_turns_the_image_and_an_open_shape_follows(photo, suffix):
    lying = np.zeros((16, 32), np.uint8)
    lying[:, :16] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # Turn it clockwise: the left half becomes the top.
    values = read((1, -1, -1, 1), photo(lying, f"turned{suffix}", exif=exif))
    assert values.shape == (1, 32, 16, 1)
    assert values[0, :14].min() > 240
    assert values[0, 18:].max() < 15


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_as_pillow_has_it(photo, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = photo(exif=exif)
    with Image.open(path) as image:
        assert np.array_equal(read((-1, -1, 3), path), ImageOps.exif_transpose(image))


def test_images_of_several_sizes_need_a_shape_if_the_model_has_none(photo):
    paths = [photo(), photo(PIXELS[:2], "low.png")]
    with pytest.raises(UsageError, match=r"differ in size: 2x6, 4x6\n.*--shape x=1x224x224x3"):
        read((-1, -1, -1, 3), paths)
    assert read((-1, -1, -1, 3), paths, shape={0: (1, 5, 5, 3)}).shape == (1, 5, 5, 3)


def test_palettes_alpha_and_16_bits(photo):
    palette = Image.fromarray(PIXELS).quantize(256)
    assert np.array_equal(read((4, 6, 3), photo(palette, transparency=b"\x80\0")), PIXELS)
    with_alpha = photo(np.dstack([PIXELS, PIXELS[..., 0]]))
    assert np.array_equal(read((4, 6, 3), with_alpha), PIXELS)
    deep = PIXELS[..., 0].astype(np.uint16) * 257
    for name in ("deep.png", "deep.tif", "deep.pgm"):
        assert np.array_equal(read((4, 6), photo(deep, name)), PIXELS[..., 0])
    with pytest.raises(UsageError, match="no known range"):
        read((4, 6), photo(deep.astype(np.float32), "real.tif"))


@pytest.mark.parametrize("side", [8_001, 12_000, 100_000])
def test_an_image_past_the_limit_is_refused_from_its_header(photo, side):
    path = photo()
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(UsageError, match=r"photo\.png has more than 64,000,000 pixels"):
        Feed(passing((4, 6), "uint8"), inputs=path)


def test_a_damaged_image_is_named_and_no_output_is_left(photo, tmp_path):
    photo(name="a.png")
    whole = photo(name="b.png").read_bytes()
    for content, message in ((whole[:70], r"the image .*b\.png"), (b"", r"b\.png is not an image")):
        (tmp_path / "b.png").write_bytes(content)
        with pytest.raises(UsageError, match=message):
            litegauge.inputs(passing((4, 6), "uint8"), tmp_path / "out.npy", inputs=tmp_path)
        assert not (tmp_path / "out.npy").exists()


def test_one_of_several_inputs_is_named(photo):
    model = passing((4, 6, 3), "uint8", names=("left", "right"))
    with pytest.raises(UsageError, match=r"fill one input, but 2 .*\n.*NAME=PATH: left, right"):
        Feed(model, inputs=photo())
    for options in (
        {"input": {"right": photo()}},
        {"inputs": photo(), "input": {"left": PIXELS // 2}},
        {"inputs": [photo(PIXELS // 2, "dark.png"), photo()]},
    ):
        assert np.array_equal(Feed(model, **options).case(0)[1], PIXELS)


@pytest.mark.parametrize(
    "command", ["inputs", "run", "bench --runs 2", "profile --runs 2", "diff --backend builtin"]
)
def test_commands_say_what_was_done(cli, photo, saved, command):
    name, *flags = command.split()
    model = saved(litegauge.Model("sample:mobilenet"))
    outcome = cli(name, model, *flags, "--inputs", photo(), "--resize", "pad", "--bgr")
    assert (
        "Input 'image': 1 image of 4x6, scaled and padded to 96x96; BGR, channels last; "
        "pixel - 128 for int8."
    ) in outcome.words


def test_pillow_and_soundfile_wait_for_such_a_file():
    script = (
        "import sys, litegauge; litegauge.inputs('sample:dscnn');"
        "assert not {'PIL', 'soundfile'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_the_public_digits(shared):
    model = shared / "models" / "trained_lstm_int8.tflite"
    (scores,) = litegauge.run(model, inputs=shared / "data" / "digits").arrays.values()
    assert scores.argmax(axis=-1).ravel().tolist() == list(range(10))
