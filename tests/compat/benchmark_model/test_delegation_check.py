import models
from compat.helpers import failed
from support import build_delegate, needs_compiler


@needs_compiler
def test_an_external_delegate(benchmark, tmp_path):
    library = build_delegate("idle", tmp_path / "libtest.so")
    flag = f"--external_delegate_path={library}"
    assert "will not be executed by the delegate" in benchmark(models.dense(), flag).out
    failed(benchmark(models.dense(), flag, "--require_full_delegation=1"), "Disallowed CPU")
    late = "--external_delegate_options=mode:late;url:a:b"
    failed(benchmark(models.dense(), flag, late), "crashed with SIGABRT")
