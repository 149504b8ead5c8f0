"""inspect: what is in a model, and is anything wrong with it?"""
