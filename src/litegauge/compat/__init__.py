"""Upstream's tools over litegauge's library: their flags, log lines, files and C API.

Each tool is a module with `main(arguments)`, which prints as upstream does and returns the exit
code. docs/upstream.md lists the differences.
"""
