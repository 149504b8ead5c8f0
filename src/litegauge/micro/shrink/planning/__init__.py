"""Find an offline memory plan: an offset in the arena's head for each tensor."""
