"""A session with a microcontroller, whose firmware has the runner, over a serial line."""
