"""Read, check, build and rewrite models. Nothing here runs one."""
