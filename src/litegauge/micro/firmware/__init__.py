"""firmware: the source files of a runner, through which litegauge runs models on a board."""
