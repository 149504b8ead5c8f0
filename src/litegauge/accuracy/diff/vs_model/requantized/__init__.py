"""Judge a layer that two models quantize differently, and whose values therefore never agree."""
