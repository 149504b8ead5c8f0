"""The child process that holds a runtime and the clock.

The parent sends this package's source down the pipe, so the Python that runs it needs only
numpy and one runtime wheel, and may be in another environment or on another machine. That can be
an old device, so this package keeps to what Python 3.7 and numpy 1.16 have.
"""
