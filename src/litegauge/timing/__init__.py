"""How fast is a model: the commands bench, profile and compare, and the statistics they share."""
