"""Properties of the distance between two values, whole or sampled."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pinprobe.comparison.comparer import Distance, Noise, compare, measure
from pinprobe.worker.reference import distance
from tests.comparison.runs import run, value

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
shapes = st.lists(st.integers(1, 40), min_size=1, max_size=3)
seeds = st.integers(0, 1000)
roles = st.sampled_from(["output", "update"])


def normal(shape, seed):
    return np.random.RandomState(seed).standard_normal(shape).astype("float32")


@seeded
@given(shapes, seeds, roles, st.sampled_from([0.0, np.nan, np.inf]))
def test_a_value_is_at_no_distance_from_itself(shape, seed, role, odd):
    array = normal(shape, seed)
    array.flat[seed % array.size] = odd
    assert measure(value(array, role, most=16), value(array.copy(), role, most=16)) == Distance()


@seeded
@given(shapes, seeds, roles, st.sampled_from([np.nan, np.inf, -np.inf]))
def test_a_new_nan_anywhere_is_infinitely_far(shape, seed, role, odd):
    theirs = normal(shape, seed)
    ours = theirs.copy()
    ours.flat[seed % ours.size] = odd
    assert measure(value(ours, role, most=16), value(theirs, role, most=16)).error == np.inf


@seeded
@given(st.integers(50, 300), st.integers(1, 500), seeds, st.sampled_from([0, 2, -1]))
def test_no_column_is_missed(rows, columns, seed, factor):
    theirs = 1 + np.abs(normal((rows, columns), seed))
    ours = theirs.copy()
    ours[:, seed % columns] *= factor
    assert measure(value(ours, most=16), value(theirs, most=16)).error > 0.2


@seeded
@given(shapes, seeds, roles, st.floats(1e-6, 1e-2))
def test_a_sample_never_makes_rounding_look_much_larger(shape, seed, role, nudge):
    theirs = normal(shape, seed).astype("float64")
    ours = theirs * (1 + nudge * np.sign(normal(shape, seed + 1), dtype="float64"))
    error = measure(value(ours, role, most=64), value(theirs, role, most=64)).error
    assert error <= 1.001 * nudge


@seeded
@given(shapes, seeds, st.floats(1e-2, 1e6))
def test_the_distance_does_not_depend_on_the_unit(shape, seed, unit):
    ours, theirs = (normal(shape, seed + n).astype("float64") for n in (0, 1))
    plain, scaled = (
        measure(value(ours * u, most=16), value(theirs * u, most=16)) for u in (1, unit)
    )
    assert np.allclose(plain, scaled)


def test_a_small_array_is_compared_whole():
    ours, theirs = normal((60, 60), 0), normal((60, 60), 1)
    assert measure(value(ours), value(theirs)).error == distance.worst(ours, theirs, 1e-6)


def test_only_values_that_both_runs_have_are_compared_and_noise_is_the_widest_rerun():
    theirs = run(1.0)
    [found] = compare(run(2.0, 5.0), theirs, Noise(theirs, [run(1.25), run(0.5)]))
    assert (found.distance.error, found.spread.error) == (1, 0.5)
    assert compare(run(2.0), theirs, Noise())[0].spread is None
