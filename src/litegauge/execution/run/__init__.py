"""run: a model's outputs for generated or given inputs."""
