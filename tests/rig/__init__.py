"""A board for tests: the real C runner on a pseudo-terminal, with the micro wheel as its engine.

Use the fixtures `port` and `rig`. `Switches` lists what can be set, or made to go wrong.
"""
