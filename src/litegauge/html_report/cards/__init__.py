"""What the cards at the top of a report say: one module for each question."""
