from msgspec.structs import replace

from litegauge.results.records import Notice


def test_a_result_fits_a_screen(result):
    lines = repr(result).splitlines()
    assert lines[0] == f"{type(result).__name__}("
    assert len(lines) <= 30
    assert max(map(len, lines)) <= 100


def test_a_million_samples_are_only_counted(examples):
    benchmark = examples["bench"].benchmarks[0]
    process = replace(benchmark.processes[0], startup_ns=7, warmup_ns=[5], samples_ns=[1] * 10**6)
    assert repr(process) == (
        "ProcessSamples(startup_ns=7, warmup_ns=[5], samples_ns=<list of 1,000,000 items>)"
    )
    result = replace(examples["bench"], benchmarks=[replace(benchmark, processes=[process])] * 500)
    assert "benchmarks=<list of 500 items>," in repr(result)


def test_a_warning_is_shown_whole():
    message = "word " * 60
    assert repr(Notice("long", message)) == f"Notice(code='long', message={message!r})"
