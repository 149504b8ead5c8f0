"""Stand-ins for upstream's tools, with their flags, log lines, files and C API.

"Upstream" is TensorFlow Lite and TFLite Micro. Each tool is a module with `main(arguments)`, which
prints as upstream does and returns the exit code. docs/upstream.md lists the differences.
"""
