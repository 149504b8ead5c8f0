"""compare: is B faster or slower than A, or is that noise?"""
