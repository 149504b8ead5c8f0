import re
import zlib

import models
from support import needs_micro

from litegauge.model.builder.builder import Builder


@needs_micro
def test_the_output_with_csv_tables(cli, saved):
    b = Builder()
    model = b.build(b.reshape(b.reshape(b.input((4,), "int8", scale=1.0), (2, 2)), (1, 4)))
    outcome = cli("tflm_benchmark", saved(model), "--csv")
    assert (outcome.code, outcome.out) == (0, "")
    assert outcome.err.count("\n") == outcome.err.count("\r\n")
    crc = f"CRC32: 0x{zlib.crc32(bytes([163, 134, 26, 42])):X}"
    header = re.escape('"Unique Tag","Total ticks across all events with that tag."')
    log = re.fullmatch(
        rf"Configured arena size = 3000000\n\n{header}\n(tflite::.*, \d+\n){{5}}"
        rf'"total number of ticks", \d+\n\nInput {crc}\n\n'
        r"RESHAPE took (?P<a>\d+) ticks \(\d+ ms\)\.\nRESHAPE took (?P<b>\d+) ticks .*\n\n"
        rf'{header}\nRESHAPE, (?P<sum>\d+)\n"total number of ticks", (?P=sum)\n\nOutput {crc}\n\n'
        r'\[\[ CSV ]]: Arena\n"Arena","Bytes","% Arena"\n"Total",(?P<total>\d+),100\.00\n'
        r'"NonPersistent",32,.*\n"Persistent",(?P<tail>\d+),.*\n\n\[\[ CSV ]]: Allocations\n'
        r'"Allocation","Id","Used","Requested","Count","% Memory"\n"Eval tensor data",0,.*\n'
        r'(".*\n){5}"Operation data",6,0,0,0,0\.00\n',
        outcome.err.replace("\r", ""),
    )
    assert log, outcome.err
    assert int(log["a"]) + int(log["b"]) == int(log["sum"])
    assert int(log["tail"]) + 32 == int(log["total"])


@needs_micro
def test_a_streaming_op_is_fed_until_it_answers(cli, saved):
    b = Builder()
    x = b.input((1, 1, 1, 4), "int8", scale=1.0)
    buffer = b.custom("CIRCULAR_BUFFER", x, options={"cycles_max": 3}, shape=(1, 3, 1, 4))
    outcome = cli("tflm_benchmark", saved(b.build(buffer)))
    assert len(set(re.findall("Input CRC32: .*", outcome.err))) == 3
    assert outcome.err.count("CIRCULAR_BUFFER took") == 1


@needs_micro
def test_a_model_that_needs_more_gets_a_larger_arena(cli, saved):
    b = Builder()
    outcome = cli("tflm_benchmark", saved(b.build(b.neg(b.input((500_000,))))))
    assert int(re.match(r"Configured arena size = (\d+)", outcome.err)[1]) > 4_000_000
    assert "NonPersistent | 4000000 |" in outcome.err


@needs_micro
def test_failures_exit_255(cli, saved):
    for arguments in ((), ("missing.tflite",), (saved(models.custom()),)):
        outcome = cli("tflm_benchmark", *arguments)
        assert (outcome.code, outcome.err[:7]) == (255, "ERROR: ")


@needs_micro
def test_person_detect_gives_the_published_checksums(cli, shared):
    outcome = cli("tflm_benchmark", shared / "models/person_detect.tflite")
    assert re.findall(r"CRC32: (\w+)", outcome.err) == ["0x14F6A510", "0xA4A6A6BE"]
    assert "NonPersistent | 55296 |" in outcome.err
