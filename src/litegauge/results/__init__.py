"""What every result is made of, and its JSON form."""
