import io

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

from litegauge.worker import frames


def sent(message):
    stream = io.BytesIO()
    frames.send(stream, message)
    return stream.getvalue()


def round_trip(message):
    return frames.receive(io.BytesIO(sent(message)))


@given(
    arrays.arrays(
        arrays.boolean_dtypes() | arrays.integer_dtypes() | arrays.floating_dtypes(),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_an_array_arrives_bit_for_bit_and_writable(array):
    (received,) = round_trip({"inputs": [array.T]})["inputs"]
    assert (received.dtype, received.shape) == (array.dtype, array.T.shape)
    assert received.tobytes() == array.T.tobytes()
    assert received.flags.writeable


def test_bytes_strings_and_scalars_arrive():
    strings = np.array([[b"a\0b", b""]], object)
    half = np.array([1.5], ml_dtypes.bfloat16)
    received = round_trip([memoryview(b"TFL3"), strings, half, np.int64(7), None])
    assert received[0] == b"TFL3"
    assert received[1].tolist() == [[b"a\0b", b""]]
    assert (received[2].dtype, received[2].tolist()) == (half.dtype, [1.5])
    assert received[3:] == [7, None]


def test_messages_follow_one_another():
    stream = io.BytesIO(sent({"first": b"1"}) + sent("second"))
    assert [frames.receive(stream), frames.receive(stream)] == [{"first": b"1"}, "second"]


def test_a_message_cut_off_anywhere_is_the_end_of_the_stream():
    whole = sent({"values": np.arange(3)})
    for length in range(len(whole)):
        with pytest.raises(EOFError):
            frames.receive(io.BytesIO(whole[:length]))
