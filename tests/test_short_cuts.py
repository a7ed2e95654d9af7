"""Each quick way gives what the plain way does."""

import random
import threading

import gymnasium
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from design_agents.search import optimize
from design_envs._support import threads
from design_envs.core.bellman import optimal_return
from design_envs.core.canvas import INK, PAPER, Canvas
from design_envs.parametric import Problem, Real


@pytest.mark.parametrize(
    "options",
    [{}, {"moves": "free", "horizon": 4}, {"cut_probability": 1.0, "effort": 0.05, "horizon": 2000}],
)
def test_briefs_solved_together_have_the_optima_of_their_own_models(options):
    catalogue = {"components": 3, "options": 4, "exclusions": 0.5}
    env = gymnasium.make("DesignEnvs/CondoBrief-v0", catalogue=catalogue, briefs="test", **options)
    own = [optimal_return(env.task.model(brief), env.task.horizon) for brief in range(1000, 1100)]
    assert env.optimal_return() == pytest.approx(np.mean(own), abs=1e-12)
    assert [env.optimal_return(brief) for brief in range(1000, 1100)] == pytest.approx(own, abs=1e-12)


def test_remembered_lettering_is_what_pillow_would_draw():
    chance, canvas, plain = random.Random(0), Canvas(), Image.new("RGB", (1440, 864), PAPER)
    for _ in range(60):
        x, y, anchor = chance.uniform(0, 720), chance.uniform(0, 432), chance.choice(["lm", "mm", "rm"])
        words = chance.choice(["", "jQuay 12°", "Å, (W)"])
        canvas.text(x, y, words, 13, INK, anchor)
        ImageDraw.Draw(plain).text((2 * x, 2 * y), words, INK, ImageFont.load_default(26), anchor)
    assert canvas.finish() == plain.reduce(2)


def test_work_in_threads_keeps_its_order_and_obeys_the_limit(monkeypatch):
    monkeypatch.setattr(threads.config, "NUMBA_NUM_THREADS", 3)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    all_at_once = threading.Barrier(3, timeout=600)

    def negated(item):
        if item:
            all_at_once.wait()
        return -item

    assert list(threads.in_threads(negated, range(7))) == [0, -1, -2, -3, -4, -5, -6]
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert set(threads.in_threads(lambda _: threading.get_ident(), range(6))) == {threading.get_ident()}


def test_a_search_by_pymoo_never_copies_the_model():
    pytest.importorskip("pymoo")

    class Model:
        def __call__(self, x, y):
            return -(x * x + y * y)

        def __deepcopy__(self, memo):
            raise AssertionError("a model may be large, or hold a connection")

    problem = Problem({"x": Real(-1, 1), "y": Real(-1, 1)}, Model())
    assert len(optimize(problem, "differential-evolution", 90).history.genes) == 90
