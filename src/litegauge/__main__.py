from litegauge.cli.main import main

main()
