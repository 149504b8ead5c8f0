"""Given values in many parts, of which few are in memory: files, folders and Python iterables."""
