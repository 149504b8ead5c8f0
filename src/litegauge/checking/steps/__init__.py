"""The work on one model. Each step takes its row so far, and returns it with more filled in."""
