"""Read what a model says about itself: its TFLite metadata, and the names of its classes."""
