from faults import compiled, head, images, keras, layers, value

make_data = images


def build_model():
    given = keras.Input((12, 12, 3))
    x = layers.Conv2D(6, 3)(given)
    x = layers.BatchNormalization(momentum=value("stale-averages", 1.0, 0.99))(x)
    x = layers.SpatialDropout2D(0.2)(layers.MaxPooling2D()(layers.ReLU()(x)))
    return compiled(keras.Model(given, head(layers.Flatten()(x))), "SGD", 0.02)
