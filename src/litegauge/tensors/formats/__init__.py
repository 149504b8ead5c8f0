"""Read and write tensor files, and fit their values to a model's tensors.

`read` turns a file into items, without a model. `bind` fits an item to an input or an output,
through `layout` for its shape and `convert` for its type. `write` goes the other way.
"""
