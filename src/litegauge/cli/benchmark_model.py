from litegauge.cli.upstream import Tool

command = Tool(
    "benchmark_model",
    "benchmark_model",
    """Time a model with upstream's flags and log lines.

    \b
    Example:
      litegauge benchmark_model --graph=model.tflite --num_threads=2
    """,
)
