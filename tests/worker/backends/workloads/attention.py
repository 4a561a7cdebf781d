"""A transformer block with a schedule, weight decay and clipped gradients."""

import keras
import numpy as np
from keras import layers


def build_model():
    x = inputs = keras.Input((5, 8))
    attended = layers.MultiHeadAttention(2, 4, dropout=0.1)(x, x, use_causal_mask=True)
    x = layers.LayerNormalization()(layers.Add()([x, attended]))
    x = layers.GlobalAveragePooling1D()(layers.Dense(8, activation="gelu")(x))
    model = keras.Model(inputs, layers.Dense(3)(x))
    rate = keras.optimizers.schedules.CosineDecay(1e-2, 20)
    optimizer = keras.optimizers.AdamW(rate, weight_decay=0.1, global_clipnorm=0.5)
    model.compile(optimizer, keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    return model


def make_data():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=96)
    return (rng.normal(size=(96, 5, 8)) + labels[:, None, None]).astype("float32"), labels
