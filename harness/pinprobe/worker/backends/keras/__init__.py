"""The hooks into Keras, for each of its releases and on any framework."""
