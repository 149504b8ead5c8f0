"""evaluate: how accurate a model is on labelled data, and what another model or backend changes."""
