"""Carry the domain that is required of an op's outputs back to one of its inputs."""
