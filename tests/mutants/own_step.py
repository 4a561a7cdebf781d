from faults import head, keras, layers, loss, optimizer, table, tf

make_data = table


class Noisy(keras.Model):
    def train_step(self, data):
        x, y = data
        with tf.GradientTape() as tape:
            cost = loss()(y, self(x + 0.1 * tf.random.normal(tf.shape(x)), training=True))
            cost += sum(self.losses)
        weights = self.trainable_weights
        self.optimizer.apply_gradients(zip(tape.gradient(cost, weights), weights, strict=True))
        return {"cost": cost}


def build_model():
    given = keras.Input((10,))
    model = Noisy(given, head(layers.Dense(24, activation="relu")(given)))
    model.compile(optimizer(), loss())
    return model
