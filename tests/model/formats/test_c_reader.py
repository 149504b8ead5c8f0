"""A C array reads back to its exact bytes however it is written, and a damaged one is refused."""

import contextlib

import models
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from litegauge import Model, UsageError
from litegauge.model.formats import c_writer
from litegauge.model.formats.c_reader import read_c_array

DATA = bytes(models.conv_int8())


def hexes(data=DATA):
    rows = (data[i : i + 12] for i in range(0, len(data), 12))
    return ",\n".join("  " + ", ".join(f"0x{byte:02x}" for byte in row) for row in rows)


XXD = f"unsigned char m_tflite[] = {{\n{hexes()}\n}};\nunsigned int m_tflite_len = {len(DATA)};\n"
SOURCES = {
    "xxd": XXD.encode(),
    "crlf and a byte-order mark": XXD.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": XXD.encode("utf-16"),
    "upper case": XXD.upper().encode(),
    "values alone": hexes().encode(),
    "firmware": (
        '#include "model.h"\n/* {0x01, 0x02} */\nconst int labels[] = {1, 2, 3};\n'
        'const char* url = "a://b";\n'
        f"alignas(16) const uint8_t g_model[{len(DATA)}] DATA_ALIGN = {{ // {{ weights\n"
        f"{', '.join(map(str, DATA))},\n}};\n"
    ).encode(),
    "signed": f"const int8_t m[] = {{{','.join(map(str, np.frombuffer(DATA, 'i1')))}}};".encode(),
    "a string": ('const char m[] = "' + "".join(f"\\x{b:02x}" for b in DATA) + '";').encode(),
}


@pytest.mark.parametrize("style", SOURCES)
def test_a_c_array_gives_the_same_bytes(saved, style):
    assert bytes(Model(saved(SOURCES[style], "model.CC"))) == DATA


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("extern const unsigned char m[];", "only declares"),
        ("int8_t w[] = {1, -2, 3};\nint invoke() { return w[0]; }", "no flatbuffer.*\nGenerated"),
        ("\0".join(XXD), "UTF-16 without a byte-order mark"),
        ('char m[] = "\\0\\0\\0\\0TFL3\xe9";', "not ASCII"),
        ("uint32_t m[] = {32, 0x334c4654, 0x100000000};", "element 2 .* not a 32-bit word"),
        (XXD[: len(XXD) // 2], "no closing brace"),
        (XXD.replace(f"= {len(DATA)};", f"= {len(DATA) + 1};"), "cut off"),
        (XXD.replace("\n}", ", 0x100}"), "is not a byte: '0x100'"),
        (XXD + f"char other[] = {{{hexes(bytes(models.dense()))}}};", "2 models: m_tflite, other"),
    ],
    ids=range(9),
)
def test_a_bad_c_array_is_explained(saved, source, words):
    with pytest.raises(UsageError, match=words):
        Model(saved(source.encode(), "model.h"))


# The ways to write one byte as an element of an array.
SPELLINGS = (
    lambda byte: f"0x{byte:02x}",
    lambda byte: f"0X{byte:X}U",
    lambda byte: f"{byte}",
    lambda byte: f"+{byte}ul",
    lambda byte: f"{byte - 256}" if byte > 127 else f"{byte}",
    lambda byte: f"0{byte:o}",
    lambda byte: f"0b{byte:b}",
    lambda byte: f"(unsigned char)0x{byte:x}",
    lambda byte: f"( uint8_t ) {byte}",
    lambda byte: f"'\\x{byte:02x}'",
    lambda byte: f"'\\{byte:o}'",
    lambda byte: f"'{chr(byte)}'" if bytes([byte]).isalnum() or byte in b',{}"' else f"{byte}",
)
SEPARATORS = (",", ", ", " ,\t", ",\n  ", ", /* 7, } */ ", ", // 8, {\n", ",\n#pragma x\n")
DECLARATIONS = (
    "unsigned char g_model[] = ",
    "alignas(16) static const uint8_t g_model[SIZE] DATA_ALIGN =\n",
    '#include "m.h"\nint labels[] = {1, 2};\nconst char* url = "a://b";\nchar g_model[] = ',
    "/* char old[] = {0, 0, 0, 0, 84, 70, 76, 51}; */ const char g_model [ ]=",
)
NOT_BYTES = ("256", "-129", "0x100", "08", "1.5", "1 2", "x", "'ab'", "")
HEADER_BYTES = 8

# Any bytes that have the identifier. `read_c_array` looks no further into them.
PAYLOADS = st.builds(
    lambda root, rest: root + b"TFL3" + rest,
    st.binary(min_size=4, max_size=4),
    st.binary(min_size=2, max_size=40),
)


def draw_elements(draw, payload):
    return [draw(st.sampled_from(SPELLINGS))(byte) for byte in payload]


def draw_open_array(draw, elements):
    """A definition up to the end of its last element, without the closing brace."""
    text = draw(st.sampled_from(DECLARATIONS)) + "{" + elements[0]
    for element in elements[1:]:
        text += draw(st.sampled_from(SEPARATORS)) + element
    return text


def draw_file(draw, text):
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    return text.encode(draw(st.sampled_from(["ascii", "utf-8-sig", "utf-16"])))


@settings(max_examples=150)
@given(PAYLOADS, st.sampled_from(["};", ",\n};\n"]), st.data())
def test_a_list_in_any_style_reads_back_exactly(payload, ending, data):
    text = draw_open_array(data.draw, draw_elements(data.draw, payload)) + ending
    text += f"unsigned g_model_len = {len(payload)};"
    assert read_c_array(draw_file(data.draw, text), "m.c") == payload


@given(PAYLOADS, st.sampled_from(["\\x{:02x}", "\\{:03o}"]), st.integers(8, 20), st.data())
def test_adjacent_strings_read_back_exactly(payload, escape, per_line, data):
    lines = [payload[start : start + per_line] for start in range(0, len(payload), per_line)]
    literals = ['"' + "".join(map(escape.format, line)) + '"' for line in lines]
    text = data.draw(st.sampled_from(DECLARATIONS)) + "\n  ".join(literals) + ";"
    assert read_c_array(draw_file(data.draw, text), "m.c") == payload


def test_characters_that_are_also_punctuation_are_bytes():
    source = b"char m[] = {0, 0, 0, 0, 'T', 'F', 'L', '3', ',', '}', '{', '\"', '\\''};"
    assert read_c_array(source, "m.c") == b"\0\0\0\0TFL3,}{\"'"


def test_strings_that_are_cut_off_anywhere_are_refused():
    source = b'char m[] = "\\0\\0\\0\\0TFL3" \\\r\n  "ab"\r\n  "cd";'
    assert read_c_array(source, "m.c") == b"\0\0\0\0TFL3abcd"
    for length in range(source.index(b'3"') + 2, len(source)):
        with pytest.raises(UsageError, match="cut off"):
            read_c_array(source[:length], "m.c")


@pytest.mark.parametrize("element_type", ["<u2", ">u2", "<u4", ">u4", "<i4", "<u8", ">u8"])
def test_words_give_their_bytes_in_the_order_that_spells_the_identifier(element_type):
    payload = b"\x1c\0\0\0TFL3" + bytes(range(200, 231))
    words = np.frombuffer(payload + b"\0", element_type).tolist()

    def read(words, length):
        source = f"word m[] = {{{', '.join(map(hex, words))}}};\nint m_len = {length};"
        return read_c_array(source.encode(), "m.c")

    assert read(words, len(payload)) == payload
    assert read(words, len(words)) == payload + b"\0"
    for length in (len(payload), len(words)):
        with pytest.raises(UsageError, match="cut off"):
            read(words[:-1], length)


@given(PAYLOADS)
def test_an_array_that_litegauge_wrote_reads_back_exactly(payload):
    assert read_c_array(c_writer.array("m", payload, align=16).encode(), "m.c") == payload


@given(PAYLOADS, st.data())
def test_an_array_that_is_cut_off_anywhere_is_refused(payload, data):
    source = draw_file(data.draw, draw_open_array(data.draw, draw_elements(data.draw, payload)))
    length = data.draw(st.integers(0, len(source)))
    with pytest.raises(UsageError, match=r"no closing brace|holds no byte array"):
        read_c_array(source[:length], "m.c")


@given(PAYLOADS, st.sampled_from(NOT_BYTES), st.data())
def test_an_element_that_is_not_a_byte_is_refused_by_its_position(payload, wrong, data):
    elements = draw_elements(data.draw, payload)
    position = data.draw(st.integers(HEADER_BYTES, len(payload) - 2))
    elements[position] = wrong
    source = draw_file(data.draw, draw_open_array(data.draw, elements) + "};")
    with pytest.raises(UsageError) as caught:
        read_c_array(source, "m.c")
    expected = f"element {position} of 'g_model' in m.c is not a byte: '{wrong}'"
    assert caught.value.message == expected


@given(PAYLOADS, st.data())
def test_an_array_that_lost_an_element_is_refused_by_its_declared_length(payload, data):
    elements = draw_elements(data.draw, payload)
    del elements[data.draw(st.integers(HEADER_BYTES, len(payload) - 1))]
    text = draw_open_array(data.draw, elements) + f"}};\nint g_model_len = {len(payload)};"
    with pytest.raises(UsageError, match=f"has {len(payload) - 1} of its {len(payload)} bytes"):
        read_c_array(draw_file(data.draw, text), "m.c")


@settings(max_examples=200)
@given(
    st.sampled_from(list(SOURCES.values())),
    st.lists(st.tuples(st.integers(0, 2**16), st.integers(0, 255)), min_size=1, max_size=6),
)
def test_random_damage_raises_nothing_but_a_usage_error(source, edits):
    damaged = bytearray(source)
    for place, byte in edits:
        damaged[place % len(damaged)] = byte
    with contextlib.suppress(UsageError):
        assert read_c_array(bytes(damaged), "m.c")[4:8] == b"TFL3"
