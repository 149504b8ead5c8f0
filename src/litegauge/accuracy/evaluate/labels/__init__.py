"""Read labels, give each case its own, and map class names to a model's outputs."""
