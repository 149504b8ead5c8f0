"""One module for each kind of result, with a `view(result)` that yields its blocks."""
