"""diff: find the first op at which two backends, two models or a device disagree."""
