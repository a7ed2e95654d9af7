"""Small tasks that use the parts of the contract which a task may need, one or two each."""

from typing import NamedTuple

import numpy as np
from gymnasium import spaces

from design_envs import register
from design_envs.core.chance import below, happens, uniform
from design_envs.core.compiled import inlined
from design_envs.core.finite import FiniteTask
from design_envs.core.task import Rules, Task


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


IDS = {"Example/Aim-v0": "Aim", "Example/Dice-v0": "Dice", "Example/MODice-v0": "VectorDice"}
for env_id, name in IDS.items():
    register(env_id, f"example_tasks:{name}")
