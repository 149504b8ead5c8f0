from litegauge.cli.upstream import Tool

command = Tool(
    "kernel_runner",
    "kernel_runner",
    """Run a model once, and dump its inputs and outputs.

    \b
    Example:
      litegauge kernel_runner --tflite_model=model.tflite \\
        --kernel_type=REFERENCE --dump_output_to_file=base.txt
    """,
)
