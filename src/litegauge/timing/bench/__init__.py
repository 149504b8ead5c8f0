"""bench: how long does one inference take?"""
