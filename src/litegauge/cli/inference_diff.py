from litegauge.cli.upstream import Tool

command = Tool(
    "inference_diff",
    "inference_diff",
    """Compare a delegate's outputs with the default's.

    \b
    Example:
      litegauge inference_diff --model_file=model.tflite --use_xnnpack=false
    """,
)
