"""`python -m litegauge` is the `litegauge` command."""

from litegauge.cli.main import main

main()
