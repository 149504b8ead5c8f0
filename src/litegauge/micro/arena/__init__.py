"""Compute TFLite Micro's arena for a target, from the model alone."""
