"""The session whose runtime is a Python package, in a worker process here or behind ssh."""
