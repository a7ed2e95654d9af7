"""Small tasks that use the parts of the contract which a task may need, one or two each."""

from typing import NamedTuple

import numpy as np
from gymnasium import spaces

from design_envs import register
from design_envs.core.chance import below, happens, uniform
from design_envs.core.compiled import inlined
from design_envs.core.finite import FiniteTask
from design_envs.core.plain import PlainFiniteTask, PlainTask
from design_envs.core.task import GENERATED, Rules, Task, named_state


class Setting(NamedTuple):
    value: float


@inlined
def start_aim(data, state, brief, chance):
    state[0], state[1] = uniform(chance), brief / 10


@inlined
def move_aim(data, state, action, chance):
    state[0] = (action[0] + 1) / 2
    return state[2], False


@inlined
def observe_aim(data, state, observation):
    observation[0] = state[0]


class Aim(Task):
    """Continuous actions, a target that the brief hides, and an evaluator written in Python."""

    rules = Rules(start_aim, move_aim, observe_aim)
    data, state_size, state_dtype = Setting(0.0), 3, np.float64
    briefs = {"train": range(8), "test": range(8, 10)}  # noqa: RUF012
    observation_space = spaces.Box(0, 1, (1,))
    action_space = spaces.Box(-1, 1, (2,))

    def __init__(self, horizon=5):
        self.horizon = horizon

    def evaluate(self, states, actions, moving):
        states[moving, 2] = -abs((actions[moving, 0] + 1) / 2 - states[moving, 1])

    def describe(self, state):
        return {"aim": float(state[0]), "target": float(state[1])}


@inlined
def start_dice(data, state, brief, chance):
    state[0] = below(chance, 2)


@inlined
def roll(data, state, action, chance):
    if action == 1:
        return 0.0, True
    before = state[0]
    state[0] = below(chance, 3) + below(chance, 3) + happens(chance, data.value)
    return state[0] - before - 0.25, False


@inlined
def roll_twice_paid(data, state, action, chance, rewards):
    rewards[0], terminated = roll(data, state, action, chance)
    rewards[1] = -1.0
    return terminated


@inlined
def face(data, state):
    return state[0]


@inlined
def set_face(data, state, brief, number):
    state[0] = number


class Dice(FiniteTask):
    """A finite task with several draws a step, and no mask of its own."""

    rules = Rules(start_dice, roll, face, None, face, set_face)
    data, state_size, n_states = Setting(0.1), 1, 6
    observation_space, action_space = spaces.Discrete(6), spaces.Discrete(2)

    def __init__(self, horizon=4):
        self.horizon = horizon

    def describe(self, state):
        return {"face": int(state[0])}


class VectorDice(Task):
    """Vector rewards."""

    rules = Rules(start_dice, roll_twice_paid, face)
    data, state_size = Dice.data, 1
    observation_space, action_space = Dice.observation_space, Dice.action_space
    reward_space = spaces.Box(-6, 6, (2,))
    __init__, describe = Dice.__init__, Dice.describe

    def pareto_front(self, gamma=1.0):
        return [np.array([0.0, -1.0])]


@inlined
def lay_out_plot(data, state, brief, chance):
    for row in range(2):
        for column in range(2):
            state.worth[row, column] = 1 + below(chance, 5)


@inlined
def start_plot(data, state, brief, chance):
    state.closed = below(chance, 4)


@inlined
def build(data, state, action, chance):
    row, column = divmod(action, 2)
    if state.built[row, column] or action == state.closed:
        return -1.0, False
    state.built[row, column] = True
    state.count += 1
    return float(state.worth[row, column]), state.count == 2


@inlined
def observe_plot(data, state, observation):
    observation.closed = state.closed
    for row in range(2):
        for column in range(2):
            observation["worth"][row, column] = state.worth[row, column]
            if state.built[row, column]:
                observation["built"][row, column] = 1


@inlined
def mask_plot(data, state, allowed):
    for cell in range(4):
        if cell != state.closed and not state.built[cell // 2, cell % 2]:
            allowed[cell] = 1


@inlined
def number_plot(data, state):
    number = state.closed
    for cell in range(4):
        number = 2 * number + state.built[cell // 2, cell % 2]
    return number


@inlined
def restore_plot(data, state, brief, number):
    state.closed = number // 16
    for cell in range(4):
        state.built[cell // 2, cell % 2] = number >> (3 - cell) & 1
        state.count += state.built[cell // 2, cell % 2]


class Plot(FiniteTask):
    """Named state, a Dict of grids, zeros left unwritten, named values, and generated instances."""

    rules = Rules(start_plot, build, observe_plot, mask_plot, number_plot, restore_plot, lay_out_plot)
    state_dtype = named_state(built=(bool, (2, 2)), worth=(int, (2, 2)), closed=int, count=int)
    data, n_states, briefs, action_space = Dice.data, 64, GENERATED, spaces.Discrete(4)
    observation_space = spaces.Dict(
        built=spaces.MultiBinary((2, 2)), closed=spaces.Discrete(4), worth=spaces.Box(0, 5, (2, 2))
    )
    __init__ = Dice.__init__

    def info(self, state):
        return {"objectives/cells": int(state.count), "violation": float(state.built[0].all())}


class PlainPlot(PlainFiniteTask):
    """The same in plain Python, on a few instances, whose states are found by search."""

    briefs = {"train": range(3), "test": range(3, 5)}  # noqa: RUF012
    observation_space, action_space = Plot.observation_space, Plot.action_space
    __init__ = Dice.__init__

    def generate(self, state, brief, chance):
        state.worth = [[1 + below(chance, 5) for _ in range(2)] for _ in range(2)]

    def start(self, state, brief, chance):
        state.closed, state.built = below(chance, 4), set()

    def transition(self, state, action, chance):
        assert len(state.built) < 2
        if not self.mask(state)[action]:
            return -1, False
        state.built.add(action)
        return state.worth[action // 2][action % 2], len(state.built) == 2

    def mask(self, state):
        return [cell != state.closed and cell not in state.built for cell in range(4)]

    def observe(self, state):
        built = [[2 * row + column in state.built for column in range(2)] for row in range(2)]
        return {"built": built, "closed": state.closed, "worth": state.worth}

    def info(self, state):
        return {"objectives/cells": len(state.built), "violation": float({0, 1} <= state.built)}


class PlainAim(PlainTask):
    """Plain Python with continuous actions, vector rewards and an observation of three axes."""

    observation_space, action_space = spaces.Box(-1, 1, (1, 2, 2)), spaces.Box(-1, 1, (2,))
    reward_space = spaces.Box(-2, 0, (2,))
    __init__, pareto_front = Dice.__init__, VectorDice.pareto_front

    def start(self, state, brief, chance):
        state.target, state.shots = np.array([uniform(chance), 0.0]), [np.zeros(2)]

    def transition(self, state, action, chance):
        state.shots.append(action)
        return -abs(action - state.target), False

    def observe(self, state):
        return [[state.target, state.shots[-1]]]


IDS = {
    "Example/Aim-v0": "Aim",
    "Example/Dice-v0": "Dice",
    "Example/MODice-v0": "VectorDice",
    "Example/Plot-v0": "Plot",
    "Example/PlainPlot-v0": "PlainPlot",
    "Example/MOPlainAim-v0": "PlainAim",
}
for env_id, name in IDS.items():
    register(env_id, f"example_tasks:{name}")
