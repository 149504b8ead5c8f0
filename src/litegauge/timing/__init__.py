"""How fast is it: bench, profile and compare."""
