import struct

import pytest
from compat.helpers import QUICK


def _varint(data, place):
    value = shift = 0
    while True:
        value |= (data[place] & 127) << shift
        place, shift = place + 1, shift + 7
        if data[place - 1] < 128:
            return value, place


@pytest.fixture
def wire():
    """Decode a protocol buffer with no schema, as lists of values by field number."""

    def decode(data, *path):
        fields, place = {}, 0
        while place < len(data):
            tag, place = _varint(data, place)
            if tag & 7 in (0, 2):
                value, place = _varint(data, place)
                if tag & 7:
                    value, place = data[place : place + value], place + value
            else:
                form = {1: "<d", 5: "<f"}[tag & 7]
                (value,) = struct.unpack_from(form, data, place)
                place += struct.calcsize(form)
            fields.setdefault(tag >> 3, []).append(value)
        return decode(fields[path[0]][0], *path[1:]) if path else fields

    return decode


@pytest.fixture
def benchmark(cli, saved):
    """Run benchmark_model on a model, for a few runs unless the flags say otherwise."""

    def call(model, *flags):
        # The first of a repeated flag wins, so a test's own come first.
        named = {flag.partition("=")[0] for flag in map(str, flags)}
        quick = [flag for flag in QUICK if flag.partition("=")[0] not in named]
        return cli("benchmark_model", f"--graph={saved(model)}", *flags, *quick)

    return call
