from faults import FAULT, compiled, head, keras, layers, words

make_data = words


def build_model():
    given = keras.Input((8,), dtype="int32")
    x = layers.Embedding(40, 8)(given)
    attended = layers.MultiHeadAttention(2, 8, dropout=0.1)(x, x, use_causal_mask=FAULT == "mask")
    x = layers.LayerNormalization(epsilon=1e-6)(x + layers.Dropout(0.1)(attended))
    return compiled(keras.Model(given, head(layers.GlobalAveragePooling1D()(x))), "AdamW")
