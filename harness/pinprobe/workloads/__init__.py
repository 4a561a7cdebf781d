"""The built-in workloads. Each is a file in the Keras form, just as a user would write it.

Where any side of a comparison is not on TensorFlow, PINPROBE_DATA is `numpy` on all of them, and
no workload uses tf.data.
"""
