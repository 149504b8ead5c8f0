"""Show results. A view turns a result into blocks, and a format turns blocks into text."""
