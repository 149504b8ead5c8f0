"""Generate, read and write the values that go into a model and come out of it.

Commands start at `feed.Feed`, which gives them cases: one array for each of a model's inputs.
"""
