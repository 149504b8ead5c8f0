"""The inspect command, which describes a model without running it."""
