"""Find the runs of ops that can compute their output one band at a time."""
