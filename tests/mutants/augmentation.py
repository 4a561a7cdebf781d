from faults import compiled, head, images, keras, layers, value

make_data = images


def build_model():
    given = keras.Input((12, 12, 3))
    x = layers.RandomFlip(value("flip", "vertical", "horizontal"))(given)
    x = layers.Conv2D(4, 3, activation="relu")(layers.RandomRotation(0.1)(x))
    return compiled(keras.Model(given, head(layers.Flatten()(x))))
