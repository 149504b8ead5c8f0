from litegauge.cli.upstream import Tool

command = Tool(
    "generate_diff_report",
    "diff_report",
    """Compare two of kernel_runner's output files.

    \b
    Example:
      litegauge generate_diff_report --base=a.txt --test=b.txt --output=r.txt
    """,
)
