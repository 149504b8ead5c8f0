"""diff MODEL OTHER: compare two models layer by layer."""
