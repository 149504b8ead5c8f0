"""boards: the boards that --board can name."""
