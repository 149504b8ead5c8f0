"""Work out which values an input may hold for the model's ops to accept them."""
