"""The command line: a thin layer over the library, with one module for each command.

`main` finds the command, `options` has the flags that several share, and `output` prints a result.
The library is imported only once a command runs, so that --help stays quick.
"""
