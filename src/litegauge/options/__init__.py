"""The options that several commands share: one table, and the keywords that follow from it."""
