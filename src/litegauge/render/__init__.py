"""Show results to people.

A view turns a result into blocks. A format (terminal, Markdown or HTML) turns blocks into text.
"""
