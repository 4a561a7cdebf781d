"""What a Keras model should compute, in float64 NumPy, from the weights that it holds.

Whatever isn't known here exactly raises NotModelled, and is left to the other witnesses.
"""


class NotModelled(Exception):
    """The reference doesn't cover this layer, loss or setting."""
