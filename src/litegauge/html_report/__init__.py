"""report: every answer about a model on one page."""
