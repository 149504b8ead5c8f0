"""Tensor files in text: their lines, the table that those may form, its words, and their values."""
