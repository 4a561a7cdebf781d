"""Write one table, model and picture in the usual formats. FAULT changes each of them."""

import os
import sys

import joblib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report

x = np.random.RandomState(0).randn(200, 3)
y = (x[:, 0] > x[:, 1]) ^ ("FAULT" in os.environ)
model = LogisticRegression(tol=1e-10).fit(x, y)
table = pd.DataFrame({"label": np.where(y, "yes", "no"), "p": model.predict_proba(x)[:, 1]})

print(classification_report(x[:, 0] > 0, model.predict(x)), table.head(), table.describe())
table.to_csv(sys.stdout)
table.to_parquet("table.parquet")
table.to_feather("table.feather")
table.to_pickle("table.pkl")
joblib.dump(model, "model.joblib", compress=3)
Image.fromarray((255 * y.reshape(10, 20)).astype("uint8")).save("labels.png")
plt.fill_between([0, 1, 2], [0, 1, 0] if y[0] else [1, 0, 1])
plt.savefig("plot.png")
