"""shrink: store a memory plan that is tighter than TFLite Micro's own."""
