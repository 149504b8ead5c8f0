from litegauge.cli.upstream import Tool

command = Tool(
    "tflm_benchmark",
    "tflm_benchmark",
    """TFLite Micro's checksums, ticks and arena tables.

    As upstream does, it prints to standard error. --csv turns the two tables into CSV.

    \b
    Example:
      litegauge tflm_benchmark model.tflite --csv
    """,
    "MODEL [--csv]",
)
