"""A package that is run with -m, takes arguments and logs."""

import argparse
import logging
import sys

import numpy as np

from .model import train


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--width", type=int, required=True)
    parser.add_argument("--rounds", type=int, default=20)
    logging.basicConfig(level=logging.INFO)
    x = np.random.rand(2000, 5).astype("float32")
    model, loss = train(x, x.sum(1), parser.parse_args())
    logging.getLogger(__name__).warning("Loss %.4f, %d weights", loss, model.count_params())
    return 0


if __name__ == "__main__":
    sys.exit(main())
