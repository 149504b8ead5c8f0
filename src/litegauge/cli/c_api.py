"""The command line of `litegauge c-api`."""

import click


@click.command("c-api")
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder for both files.")
def command(output: str) -> int:
    """Build upstream's benchmark C API as a library.

    It writes liblitegauge.so (.dylib on macOS) and benchmark_c_api.h, with the compiler in CC or
    else cc. The library runs this installation of litegauge, so build it again if that moves.

    \b
    Example:
      litegauge c-api -o build
      cc app.c -Ibuild -Lbuild -llitegauge -Wl,-rpath,"$PWD/build"
    """
    from litegauge.compat.c_api import build
    from litegauge.render.blocks import printable

    for path in build(output):
        click.echo(f"Wrote {printable(str(path))}")
    return 0
