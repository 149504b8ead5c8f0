from litegauge.cli.upstream import Tool

command = Tool(
    "benchmark_model_performance_options",
    "performance_options",
    """Rank thread counts, with and without XNNPACK.

    \b
    Example:
      litegauge benchmark_model_performance_options --graph=model.tflite
    """,
)
