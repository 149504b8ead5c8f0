"""Facts that follow from a model alone: its costs, its defects and its state."""
