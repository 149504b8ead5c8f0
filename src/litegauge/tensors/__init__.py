"""Generate, read and write the values that go into a model and come out of it."""
