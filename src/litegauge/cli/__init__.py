"""The command line: a thin layer over the library, with one module for each command.

A command's module imports the library only inside its function, so that --help stays quick.
"""
