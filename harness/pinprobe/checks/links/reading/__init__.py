"""The static link check: whether a plugin's binaries load against a TensorFlow, by reading them."""
