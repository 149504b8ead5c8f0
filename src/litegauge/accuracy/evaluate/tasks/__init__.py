"""What a model is asked to do, and how its answers are measured: classes, a score, or values."""
