"""What the back ends other than TensorFlow share: all that can be written on Keras 3 itself."""
