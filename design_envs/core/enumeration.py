"""List every state and every outcome of a finite task, by running its own rules under every script."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from design_envs._support.imports import is_ours
from design_envs.core import meter
from design_envs.core.arrays import Array, Bools, Floats, Ints
from design_envs.core.chance import new_script, next_script, script_probability
from design_envs.core.compiled import inlined
from design_envs.core.episodes import Episodes
from design_envs.core.faults import compiling
from design_envs.core.model import MAX_OUTCOMES, MAX_STATES, FiniteModel, ModelTooLargeError
from design_envs.core.rules import Definition, cells_of, merged

# A user's model is held against this much random play.
_TRIAL_BRIEFS, _TRIAL_EPISODES, _TRIAL_STEPS = 10, 32, 100

# `merged` puts a task's own rules in the place of these.
clear: Any = None
generate: Any = None
start: Any = None
transition: Any = None
number: Any = None
restore: Any = None


@dataclass(frozen=True, eq=False)
class StateTable:
    """What an agent sees in each state, by state number."""

    observations: Array
    masks: Array

    def numbers_of(self, observations: Any) -> Ints:
        """The state number of one observation, or of each in a batch."""
        given, known = _plain(np.asarray(observations)), self._known
        shape = known.shape[1:]
        batch = given.shape[: given.ndim - len(shape)]
        if given.shape != batch + shape or given.dtype.kind not in "iuf" + known.dtype.kind:
            raise ValueError(f"expected observations of shape {shape}, not {observations!r:.200}")
        rows = given.reshape(-1, *shape)
        places = np.searchsorted(self._keys(known), self._keys(rows), sorter=self._order)
        numbers: Ints = self._order.take(places, mode="clip")
        wanted = rows.astype(known.dtype) if known.dtype.kind == "f" else rows
        if len(strangers := np.argwhere(known[numbers] != wanted)):
            raise ValueError(f"no state is observed as {rows[strangers[0][0]]}")
        return numbers.reshape(batch)

    def require_distinct(self, model: FiniteModel) -> None:
        """Raise if an agent could not tell apart two states in which it acts."""
        acting = np.union1d(np.flatnonzero(model.initial), model.next_states[~model.ends])
        acting = acting[np.argsort(self._keys(self._known[acting]), kind="stable")]
        keys = self._keys(self._known[acting])
        if len(twins := np.flatnonzero(keys[1:] == keys[:-1])):
            raise ValueError(
                f"the states {acting[twins[0]]} and {acting[twins[0] + 1]} are observed alike, so the "
                "model's optimum may be out of any agent's reach: observe what sets them apart"
            )

    @functools.cached_property
    def _known(self) -> Array:
        return _plain(self.observations)

    @functools.cached_property
    def _order(self) -> Ints:
        return np.argsort(self._keys(self._known), kind="stable")

    def _keys(self, rows: Array) -> Array:
        table = np.ascontiguousarray(rows, self._known.dtype).reshape(len(rows), self._known[0].size)
        return table.view(f"V{self._known[0].nbytes}").reshape(-1)


def _plain(observations: Array) -> Array:
    """Records as rows of numbers, since the padding between their fields holds anything."""
    return structured_to_unstructured(observations) if observations.dtype.names else observations


def enumerate_states(task: Definition, n_states: int, brief: int) -> StateTable:
    """The observation and the mask of every state."""
    _check_size(task, n_states)
    episodes = Episodes(task, n_states, np.array([brief]))
    restore_all = merged(task, _restore_all)
    with compiling(task):
        restore_all(task.data, brief, episodes.states, cells_of(episodes.states), new_script())
    episodes.started = True
    return StateTable(*episodes.observe())


def enumerate_model(task: Definition, n_states: int, brief: int) -> FiniteModel:
    """The exact model. A first pass counts the outcomes, and a second writes them down."""
    _check_size(task, n_states)
    if task.reward_space is not None:
        raise ValueError("an exact model needs scalar rewards")
    space: Any = task.action_space
    row_starts, initial = np.zeros(n_states * int(space.n) + 1, np.int64), np.zeros(n_states)
    run = merged(task, _list_outcomes)
    states = np.zeros(1, task.state_layout)

    def list_outcomes(room: int) -> tuple[Array, Floats, Floats, Bools]:
        outcomes = np.empty(room, np.int64), np.empty(room), np.empty(room), np.empty(room, np.bool_)
        scratch = states, cells_of(states), new_script()
        run(task.data, brief, int(space.start), *scratch, initial, row_starts, *outcomes)
        return outcomes

    with compiling(task):
        list_outcomes(0)
    if row_starts[-1] > MAX_OUTCOMES:
        raise ModelTooLargeError(f"the exact model would have over {MAX_OUTCOMES:,} outcomes")
    model = FiniteModel.from_outcomes(int(space.n), row_starts, *list_outcomes(int(row_starts[-1])), initial)
    tried: set[int] = vars(task).setdefault("_tried_briefs", set())
    if not is_ours(type(task).__module__) and len(tried) < _TRIAL_BRIEFS:
        with meter.paused():
            _hold_against_play(task, brief, model)
        tried.add(brief)
    return model


def _check_size(task: Definition, n_states: int) -> None:
    if n_states > MAX_STATES or n_states * task.state_layout.itemsize > 16 * MAX_OUTCOMES:
        raise ModelTooLargeError(
            f"this task has too many states for an exact model; the limit is {MAX_STATES:,}"
        )


def _hold_against_play(task: Definition, brief: int, model: FiniteModel) -> None:
    """Raise if real episodes do what the model lacks, as when `number` leaves out a part that matters."""
    episodes, space = Episodes(task, _TRIAL_EPISODES, np.array([brief]), indexed=True), task.action_space
    episodes.seed(range(_TRIAL_EPISODES))
    states, rewards_by_outcome = episodes.start()[0], model.rewards_by_outcome()
    for actions in np.random.default_rng(0).integers(model.n_actions, size=(_TRIAL_STEPS, _TRIAL_EPISODES)):
        moving, rows = episodes.clocks >= 0, states * model.n_actions + actions
        states, rewards, ends, *_ = episodes.step(actions + getattr(space, "start", 0))
        for i in np.flatnonzero(moving):
            listed = slice(*model.row_starts[rows[i] : rows[i] + 2])
            alike = (model.next_states[listed] == states[i]) & (model.ends[listed] == ends[i])
            if not (
                abs(rewards_by_outcome[listed][alike] - rewards[i]) <= 1e-6 * (1 + abs(rewards[i]))
            ).any():
                raise ValueError(
                    f"state {rows[i] // model.n_actions}, action {actions[i]} had an outcome that the model "
                    "lacks: number and restore must keep all that a step reads, and draws must use chance"
                )


@inlined
def within(place: int, n_states: int) -> int:
    """What a task's `number` gave, if a table has a row for it."""
    if not 0 <= place < n_states:
        raise ValueError("the rule number gave a state a number outside n_states: they run from 0")
    return place


def _restore_all(data: Any, brief: int, states: Array, cells: Array, script: Array) -> None:
    for index in range(len(states)):
        clear(cells, index)
        generate(data, states[index], brief, script)
        restore(data, states[index], brief, index)


def _list_outcomes(
    data: Any,
    brief: int,
    first_action: int,
    states: Array,
    cells: Array,
    script: Array,
    initial: Floats,
    row_starts: Ints,
    next_states: Ints,
    probabilities: Floats,
    rewards: Floats,
    ends: Bools,
) -> None:
    initial[:] = 0.0
    more = True
    while more:
        clear(cells, 0)
        generate(data, states[0], brief, script)
        start(data, states[0], brief, script)
        if script_probability(script) > 0:
            initial[within(number(data, states[0]), len(initial))] += script_probability(script)
        more = next_script(script)

    n_actions, count = (len(row_starts) - 1) // len(initial), 0
    for row in range(len(row_starts) - 1):
        more = count <= MAX_OUTCOMES
        while more:
            clear(cells, 0)
            generate(data, states[0], brief, script)
            restore(data, states[0], brief, row // n_actions)
            reward, terminated = transition(data, states[0], first_action + row % n_actions, script)
            if script_probability(script) > 0:
                if count < len(next_states):
                    next_states[count] = within(number(data, states[0]), len(initial))
                    probabilities[count] = script_probability(script)
                    rewards[count], ends[count] = reward, terminated
                count += 1
            more = next_script(script)
        row_starts[row + 1] = count
