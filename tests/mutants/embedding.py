from faults import FAULT, compiled, head, keras, layers, words

make_data = words


def build_model():
    given = keras.Input((8,), dtype="int32")
    x = layers.Embedding(40, 8, mask_zero=FAULT != "mask")(given)
    return compiled(keras.Model(given, head(layers.GlobalAveragePooling1D()(x))), "RMSprop")
