from pathlib import Path

from pinprobe.config.pins import requirement
from pinprobe.diagnosis.bisection.factors import End, differences, mixtures
from pinprobe.model.job import Pair
from pinprobe.model.record import Lock


def end(tensorflow, python="3.11", extra=(), env=None, **packages):
    pins = [requirement(text, Path()) for text in (f"tensorflow-cpu=={tensorflow}", *extra)]
    pair = Pair(id="x", framework=pins[0], extra=pins[1:], env=env or {})
    packages = {"tensorflow-cpu": tensorflow, **packages}
    return End(
        pair, Lock(platform="linux-x86_64", python=python, requirements=[], packages=packages)
    )


GOOD = end("2.16.2", "3.10", keras="3.3.3", numpy="1.26.4", six="1.16.0", rich="13.0.0")
BAD = end("2.18.0", extra=["numpy>=2"], env={"A": "1"}, keras="3.6.0", numpy="2.0.2", six="1.17.0")


def test_what_can_move_alone_is_tried_before_tensorflow():
    found = differences(GOOD, BAD)
    likely = [factor.name for factor in found if factor.likely]
    assert likely == ["keras", "numpy", "tensorflow-cpu", "python", "A"]
    assert [factor.name for factor in found if not factor.likely] == ["six"]


def test_a_mixture_holds_the_other_packages_and_then_lets_them_go():
    found = {factor.name: factor for factor in differences(GOOD, BAD)}
    held = [found[name].bad for name in ("keras", "numpy", "six")]
    pairs = list(mixtures(BAD, held, [found["keras"].good], caps=True))
    assert [[pin.text for pin in pair.extra] for pair in pairs] == [
        ["numpy==2.0.2", "six==1.17.0", "keras==3.3.3"],
        ["numpy>=2", "keras==3.3.3"],
        ["keras==3.3.3"],
    ]
    assert all(pair.python == "3.11" and pair.env == {"A": "1"} for pair in pairs)


def test_moving_a_variable_leaves_the_pair_itself_alone():
    (pair, *_) = mixtures(BAD, [], [differences(GOOD, BAD)[-1].good], caps=True)
    assert pair.env == {} and BAD.pair.env == {"A": "1"}
