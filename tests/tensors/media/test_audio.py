"""WAV files are cut into frames, and each is one stream."""

import numpy as np
import pytest
import soundfile
from described import described
from models import counter, passing
from support import codes, needs_micro

import litegauge
from litegauge import UsageError
from litegauge.tensors.feed import Feed

RAMP = (np.arange(-5, 6) * 256).astype(np.int16)
INT16 = passing((1, 4), "int16")


@pytest.fixture
def wav(tmp_path):
    def save(samples=RAMP, name="a.wav", rate=16_000, subtype="PCM_16"):
        soundfile.write(tmp_path / name, samples, rate, subtype)
        return tmp_path / name

    return save


def frames(model, path, **options):
    return np.array([case.ravel() for (case,) in Feed(model, inputs=path, **options)]).tolist()


def test_frames_follow_the_hop_and_the_rest_is_counted(wav):
    assert frames(INT16, wav()) == RAMP[:8].reshape(2, 4).tolist()
    assert frames(INT16, wav(), hop=3) == [RAMP[at : at + 4].tolist() for at in (0, 3, 6)]
    (info,) = Feed(INT16, inputs=wav(), hop=3).inputs
    assert info.sample_rate_hz == 16_000
    assert info.preparation == (
        "1 WAV file at 16,000 Hz; 3 frames of 4 samples every 3, 1 left over; "
        "16-bit samples as they are"
    )


def test_a_long_file_gives_the_same_frames_in_any_order(wav):
    samples = np.random.default_rng(0).integers(-(2**15), 2**15, 200_000, np.int16)
    feed = Feed(passing((700,), "int16"), inputs=wav(samples), hop=300)
    for number in [*range(feed.count), 400, 0, feed.count - 1]:
        assert np.array_equal(feed.case(number)[0], samples[number * 300 :][:700])


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_every_sample_format_gives_the_same_values(wav, subtype):
    path = wav(RAMP / 2**15, subtype=subtype)
    assert frames(passing((11,), "int16"), path) == [RAMP.tolist()]
    assert frames(passing((11,)), path) == [(RAMP / 2**15).tolist()]
    assert frames(passing((11,), "int8", scale=1 / 128), path) == [list(range(-5, 6))]
    assert frames(passing((11,)), path, normalize=(0, 256)) == [list(range(-5, 6))]


def test_channels_are_averaged_unless_the_input_has_room_for_them(wav):
    path = wav(np.int16([[0, 10], [2, 20], [4, 30], [6, 40]]))
    assert frames(INT16, path) == [[5, 11, 17, 23]]
    assert "channels averaged" in Feed(INT16, inputs=path).inputs[0].preparation
    assert frames(passing((1, 4, 2), "int16"), path) == [[0, 10, 2, 20, 4, 30, 6, 40]]
    assert frames(passing((1, 2, 4), "int16"), path) == [[0, 2, 4, 6, 10, 20, 30, 40]]


def test_a_short_file_is_padded_with_a_warning(wav):
    path = wav(np.int16([1, 2]))
    assert frames(INT16, path) == [[1, 2, 0, 0]]
    assert codes(Feed(INT16, inputs=path)) == ["short-audio"]


def test_an_input_of_open_length_takes_the_whole_file(wav):
    assert Feed(passing((-1,)), inputs=wav()).shapes == [(11,)]
    assert Feed(passing((-1, -1, 1)), inputs=wav()).shapes == [(1, 11, 1)]
    with pytest.raises(UsageError, match="no fixed length"):
        Feed(passing((1, -1)), inputs=[wav(), wav(RAMP[1:], "b.wav")])


def test_nothing_is_resampled(wav):
    slow = wav(name="slow.wav", rate=8_000)
    with pytest.raises(UsageError, match=r"slow\.wav has 8,000 Hz, but .*a\.wav has 16,000 Hz"):
        Feed(INT16, inputs=[wav(), slow])
    with pytest.raises(UsageError, match="takes 16,000 Hz"):
        Feed(described(INT16, inputs=[{"sample_rate": 16_000}]), inputs=slow)


def test_an_input_of_features_and_a_bad_file_are_refused(wav, tmp_path):
    (tmp_path / "text.wav").write_text("hello")
    for model, path, message in (
        (passing((1, 49, 10, 1)), wav(), "not a frame of samples"),
        (passing((1, 8), "int8", scale=0.1, zero_point=-128), wav(), "no usual range of sound"),
        (INT16, tmp_path / "text.wav", r"cannot read the sound in .*text\.wav"),
        (INT16, wav(RAMP[:0], "empty.wav"), "holds no samples"),
        (INT16, wav(RAMP * 1.0, "loud.wav", subtype="FLOAT"), "from -1 to 1"),
    ):
        with pytest.raises(UsageError, match=message):
            frames(model, path)


@pytest.mark.parametrize("stateful", [False, True])
def test_state_is_kept_within_a_file_and_reset_between_files(wav, stateful):
    options = {"inputs": [wav(np.int16([1, 2, 3]))] * 2, "normalize": (0, 1), "stateful": stateful}
    result = litegauge.run(counter(), **options)
    (totals,) = result.arrays.values()
    assert totals.ravel().tolist() == [1, 3, 6, 1, 3, 6]
    assert result.warnings == []
    assert litegauge.diff(counter(), expected=[totals], **options).verdict == "identical"


@needs_micro
@pytest.mark.parametrize("suffix", [".npy", ".csv", ".bin"])
def test_the_public_recordings_reach_their_words(shared, tmp_path, suffix):
    features = tmp_path / f"features{suffix}"
    words = ["yes", "no"] if suffix == ".npy" else ["yes"]
    recordings = [shared / "data" / f"{word}_1000ms.wav" for word in words]
    front_end = shared / "models" / "audio_preprocessor_int8.tflite"
    litegauge.run(front_end, features, inputs=recordings, hop=320, backend="micro")
    model = shared / "models" / "micro_speech_quantized.tflite"
    (scores,) = litegauge.run(model, inputs=features, dequantize=True).arrays.values()
    scores = scores.reshape(-1, 4)
    assert scores.argmax(axis=1).tolist() == [2, 3][: len(words)]
    assert round(float(scores[0, 2]), 3) == 0.996
