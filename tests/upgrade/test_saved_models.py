"""What becomes of the models that today's packages saved."""

import pytest

from pinprobe.config.matrix import load
from pinprobe.model import codes
from pinprobe.model.report import Remedy, Row
from pinprobe.report.upgrade import add_remedy
from pinprobe.runner.plan import Options, make_plan
from pinprobe.runner.session import open_session
from pinprobe.upgrade import saved_models
from pinprobe.worker.tasks.saved_models import Kept, Predicted
from tests.conftest import STOCK

SCRIPT = """
    from tensorflow import keras

    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2, activation="tanh")])
    model.save("out/folder")
    model.save("whole.h5")
    model.save_weights("steps/last")
    model.save_weights("only.weights.h5")
"""


@pytest.mark.parametrize(
    ("ours", "theirs", "outcome", "answer"),
    [
        (Predicted(values=[1.001, 0]), Predicted(values=[1, 0]), "same", "safe"),
        (Predicted(values=[1, 0.1]), Predicted(values=[1, 0]), "differs", "unsafe"),
        (Predicted(values=[float("nan"), 0]), Predicted(values=[1, 0]), "differs", "unsafe"),
        (Predicted(), Predicted(values=[1, 0]), "differs", "unsafe"),
        (Predicted("ValueError: no"), Predicted(values=[1, 0]), "fails", "safe"),
        (Predicted("TypeError: no"), Predicted("TypeError: no"), "unchecked", "safe"),
    ],
)
def test_only_other_predictions_change_the_answer(ours, theirs, outcome, answer):
    found = saved_models.judged(Kept("a.keras", "keras", "model-1/a.keras"), ours, theirs)
    row = Row(id="new", verdict="ok", upgrade=codes.upgrade("same-results", "current", None))
    add_remedy(row, Remedy(dates=[], saved_models=[found]))
    assert (row.upgrade.saved_models[0].outcome, row.upgrade.answer) == (outcome, answer)


@pytest.mark.slow
def test_keras_3_refuses_the_two_formats_of_tensorflows(project):
    project.write("train.py", SCRIPT)
    new = {**STOCK, "tensorflow": "tensorflow-cpu==2.21.0"}
    project.matrix(STOCK, new, workloads=[{"path": "train.py", "whole": True}])
    plan = make_plan(Options(), load(project.folder / "matrix.toml"))
    with open_session(plan.pairs, plan.settings) as session:
        found = saved_models.checked(session, *plan.pairs, plan.settings.workloads[0])
    assert {model.file: model.outcome for model in found} == {
        "out/folder": "fails",
        "steps/last": "fails",
        "whole.h5": "same",
        "only.weights.h5": "unchecked",
    }
