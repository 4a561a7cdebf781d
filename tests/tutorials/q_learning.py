"""Learn to walk to the right, batch by batch, with a target network."""

import random

import numpy as np
from tensorflow import keras

layers = keras.layers


def network():
    model = keras.Sequential([keras.Input((2,)), layers.Dense(16, "relu"), layers.Dense(2)])
    model.compile("adam", "mse")
    return model


online, target, memory = network(), network(), []
for episode in range(300):
    place = 0.0
    for move in range(25):
        state = np.array([[place, move / 25]], "float32")
        action = random.randrange(2) if random.random() < 0.3 else int(np.argmax(online(state)))
        place += 0.1 * (2 * action - 1)
        memory.append((state[0], action, place))
        states, actions, rewards = map(np.array, zip(*random.choices(memory, k=16)))
        wanted = target.predict_on_batch(states)
        wanted[np.arange(16), actions] = rewards + 0.5 * wanted.max(1)
        loss = online.train_on_batch(states, wanted)
    if episode % 10 == 0:
        target.set_weights(online.get_weights())
        print("Episode", episode, "ended at", round(place, 1), "with loss", loss)
