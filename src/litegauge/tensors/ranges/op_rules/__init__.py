"""What each op requires of the values of its operands: indices, divisors, shapes and axes.

An operand that decides an output's shape gets the value that yields the stored shape, because
TFLite Micro trusts that shape and later ops were built for it.
"""
