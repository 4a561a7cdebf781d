"""The built-in workloads. Each is a file in the Keras form, just as a user would write it."""
