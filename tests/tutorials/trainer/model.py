from tensorflow import keras


def train(x, y, options):
    layers = [keras.layers.Dense(options.width, activation="relu"), keras.layers.Dense(1)]
    model = keras.Sequential([keras.Input(x.shape[1:]), *layers])
    model.compile(keras.optimizers.Adagrad(0.05), "mse")
    for _ in range(options.rounds):
        history = model.fit(x, y, epochs=1, verbose=0)
    return model, history.history["loss"][-1]
