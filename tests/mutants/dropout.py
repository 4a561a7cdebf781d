from faults import compiled, head, keras, layers, table, value

make_data = table


def build_model():
    given = keras.Input((10,))
    x = layers.GaussianNoise(0.1)(given)
    x = layers.Dropout(value("dropout-rate", 0.35, 0.3))(layers.Dense(24, activation="relu")(x))
    return compiled(keras.Model(given, head(x)))
