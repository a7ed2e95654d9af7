import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from design_envs.core import chance

weights = st.lists(st.sampled_from([0, 0, 1e-9, 0.1, 1, 3, 50]), min_size=2, max_size=30)


def test_a_stream_is_splitmix64():
    """The generator's published first outputs for the state 1234567."""
    stream = np.array([1234567], np.uint64)
    for output in 6457827717110365317, 3203168211198807973, 9817491932198370423:
        assert chance.uniform(stream) == (output >> 11) / 2**53


def test_neighbouring_seeds_give_unrelated_uniform_streams():
    draws = np.array([[chance.uniform(s) for _ in range(2)] for s in chance.new_streams(range(5000))])
    assert stats.kstest(draws[:, 0], "uniform").pvalue > 0.001
    assert stats.pearsonr(draws[1:, 0], draws[:-1, 1]).pvalue > 0.001


def test_normal():
    stream = chance.new_stream(0)
    assert stats.kstest([chance.normal(stream) for _ in range(5000)], "norm").pvalue > 0.001


@given(weights, st.integers(-1, 1), st.integers(0, 2**64))
def test_draws_invert_the_distribution_and_scripts_list_it(row, barred, seed):
    wanted = np.array([0.0 if entry == barred else weight for entry, weight in enumerate(row)])
    if wanted.sum() < 0.1:
        return
    lottery = chance.new_lottery([[1, 2], row])
    for _ in range(20):
        stream = chance.new_stream(seed := seed + 1)
        expected = np.searchsorted(wanted.cumsum(), chance.uniform(stream.copy()) * wanted.sum(), "right")
        assert chance.draw(stream.copy(), lottery, 1, barred) == chance.choose(stream, wanted) == expected

    listed, script, more = np.zeros(len(row)), chance.new_script(), True
    while more:
        entry = chance.draw(script, lottery, 1, barred)
        listed[entry] += chance.script_probability(script)
        more = chance.next_script(script)
    assert listed == pytest.approx(wanted / wanted.sum(), abs=1e-10)


def test_a_continuous_draw_cannot_be_enumerated():
    with pytest.raises(ValueError, match="finite task"):
        chance.uniform(chance.new_script())


def test_plain_python_may_pass_a_list_and_a_stray_row_is_refused():
    assert chance.choose(chance.new_stream(0), [0, 0.5, 0]) == 1
    with pytest.raises(IndexError):
        chance.draw(chance.new_stream(0), chance.new_lottery([[1, 1]]), 5)
