from faults import head, keras, layers, loss, optimizer, table, value


def build_model():
    given = keras.Input((10,))
    x = layers.Dropout(0.1)(layers.Dense(24, activation="relu")(given))
    model = keras.Model(given, [head(x, name="kind"), layers.Dense(1, name="size")(x)])
    model.compile(optimizer(), [loss(), "mse"], loss_weights=[1, value("loss-weight", 0.55, 0.5)])
    return model


def make_data():
    x, y = table()
    return x, [y, x[:, 3:4] * 2]
