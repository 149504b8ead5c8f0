"""diff: find the first op at which two backends, two models or a device disagree.

Each `vs_` folder is one mode, and its `mode.py` says how that mode works. The files beside them
serve all three.

Two errors are told apart throughout. An op's *own* error is the difference in its outputs when
both sides give it the same inputs, and only that is judged. Its *inherited* error is what the
differences in its inputs do to its outputs.
"""
