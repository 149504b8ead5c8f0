"""Run the layers at the arena's peak on one band of their tensors after another."""
