"""inputs: valid, repeatable values for a model's inputs."""
