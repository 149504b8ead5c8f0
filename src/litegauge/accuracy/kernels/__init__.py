"""The `kernels` command: compare backends on generated one-op models.

A kernel here is one op in one type. `selection` lists the cases of each kernel, and `case` builds
one from its op's recipe. `sweep` runs them on the `backends`, each through a `runner`, and has
`judge` compare the outputs. `findings` reports the failures, once `minimize` has made them small.
"""
