from faults import compiled, head, keras, layers, table

make_data = table


def build_model():
    keras.mixed_precision.set_global_policy("mixed_float16")
    given = keras.Input((10,))
    x = layers.Dropout(0.2)(layers.Dense(24, activation="relu")(given))
    return compiled(keras.Model(given, head(x)))
