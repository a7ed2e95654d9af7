"""The exact model of a finite decision process, stored sparsely."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from design_envs.core import checks
from design_envs.core.arrays import Array, Bools, Floats, Ints
from design_envs.core.compiled import kernel
from design_envs.core.wrappers import changing_wrappers

MAX_STATES = 5_000_000
MAX_OUTCOMES = 100_000_000
ROW_SUM_TOLERANCE = 1e-6  # admits probabilities that were once float32

ToyTextTable = dict[int, dict[int, list[tuple[float, int, float, bool]]]]


class ModelTooLargeError(ValueError):
    """An exact model would pass `MAX_STATES` or `MAX_OUTCOMES`."""


class Dynamics(NamedTuple):
    """What a Bellman backup reads. Indices are unsigned, which spares numba a test for negative ones."""

    row_starts: Array
    next_states: Array
    going_on: Floats  # an outcome's probability, or 0 where it ends the episode
    rewards: Floats  # expected, states × actions


@dataclass(frozen=True, eq=False)
class FiniteModel:
    """The exact model of a finite Markov decision process.

    Make one with `from_env`, `from_arrays`, `from_quantecon` or `from_table`, which check it.

    Attributes:
        row_starts: Where the outcomes of row `state * n_actions + action` begin. The next entry is their end.
        next_states: The next state of each outcome.
        probabilities: The probability of each outcome.
        ends: Whether each outcome ends the episode.
        rewards: The expected rewards, states × actions. `-inf` forbids an action, and no planner takes it.
        outcome_rewards: The reward of each outcome, or None if it depends on the state and the action alone.
        initial: The probability of starting in each state.
    """

    row_starts: Array
    next_states: Array
    probabilities: Floats
    ends: Bools
    rewards: Floats
    outcome_rewards: Floats | None
    initial: Floats

    @property
    def n_states(self) -> int:
        """The number of states."""
        return int(self.rewards.shape[0])

    @property
    def n_actions(self) -> int:
        """The number of actions."""
        return int(self.rewards.shape[1])

    @functools.cached_property
    def dynamics(self) -> Dynamics:
        going_on = np.where(self.ends, 0.0, self.probabilities) if self.ends.any() else self.probabilities
        return Dynamics(self.row_starts, self.next_states, going_on, self.rewards)

    def rewards_by_outcome(self) -> Floats:
        """The reward of each outcome."""
        if self.outcome_rewards is not None:
            return self.outcome_rewards
        return np.repeat(self.rewards.ravel(), np.diff(self.row_starts))

    @classmethod
    def from_outcomes(
        cls,
        n_actions: int,
        row_starts: Ints,
        next_states: Ints,
        probabilities: Floats,
        rewards: Floats,
        ends: Bools,
        initial: Any = None,
    ) -> FiniteModel:
        """Check and keep outcomes that are listed row by row.

        Args:
            n_actions: The number of actions.
            row_starts: Where each row's outcomes begin, and where the last row's end.
            next_states: The next state of each outcome.
            probabilities: The probability of each outcome.
            rewards: One for each outcome, or states × actions.
            ends: Whether each outcome ends the episode.
            initial: The probability of starting in each state. By default all are equal.

        Returns:
            The model.
        """
        n_states = (len(row_starts) - 1) // max(n_actions, 1)
        if n_states < 1 or n_actions < 1:
            raise ValueError("a model needs at least one state and one action")
        if n_states > MAX_STATES or len(next_states) > MAX_OUTCOMES:
            raise ModelTooLargeError(f"the limits are {MAX_STATES:,} states and {MAX_OUTCOMES:,} outcomes")
        if not (
            len(row_starts) == n_states * n_actions + 1
            and row_starts[0] == 0
            and np.all(row_starts[1:] >= row_starts[:-1])
            and row_starts[-1] == len(next_states) == len(probabilities) == len(ends)
            and rewards.shape in (probabilities.shape, (n_states, n_actions))
        ):
            raise ValueError("the outcomes' arrays do not fit their row starts")
        starts, probabilities = row_starts.astype(np.uint32), np.array(probabilities, np.float64)
        row, total = _normalise(starts, probabilities)
        if row >= 0:
            state, action = divmod(row, n_actions)
            fault = f"sum to {total:.12g}, not 1" if total >= 0 else "include one that is negative or NaN"
            raise ValueError(f"the probabilities of state {state}, action {action} {fault}")
        if next_states.min() < 0 or next_states.max() >= n_states:
            raise ValueError(f"a next state lies outside 0 to {n_states - 1}")

        rewards = np.array(rewards, np.float64, order="C")
        by_outcome = rewards if rewards.ndim == 1 else None
        if by_outcome is not None:
            shares = np.where((probabilities == 0) & (by_outcome == -np.inf), 0, by_outcome) * probabilities
            rewards = np.add.reduceat(shares, row_starts[:-1]).reshape(-1, n_actions)
        if not np.isfinite(rewards).all():
            for state, action in np.argwhere(~(rewards < np.inf)):
                raise ValueError(f"the reward of state {state}, action {action} is not finite")
            for state in np.flatnonzero(rewards.max(axis=1) == -np.inf).tolist():
                raise ValueError(f"state {state} allows no action: give it one that stays there and pays 0")

        initial = (
            np.full(n_states, 1 / n_states) if initial is None else checks.numbers("initial", initial).copy()
        )
        if initial.shape != (n_states,) or not (
            initial.min() >= 0 and abs(initial.sum() - 1) <= ROW_SUM_TOLERANCE
        ):
            raise ValueError(f"the initial distribution must be {n_states} probabilities that sum to 1")
        return cls(starts, next_states.astype(np.uint32), probabilities, ends, rewards, by_outcome, initial)

    @classmethod
    def from_env(cls, env: Any) -> FiniteModel:
        """The model of an environment. It does not hold the time limit.

        Args:
            env: One of our finite environments, or any with a toy-text table `P`. `TransformReward` and
                `ClipReward` are applied to the model. Any other wrapper that may change actions, rewards
                or the end of an episode is refused.

        Returns:
            The model, in which states and actions count from 0 wherever their spaces start.
        """
        if not hasattr(env, "unwrapped"):
            checks.refuse("env", "an environment", env)
        bare = env.unwrapped
        try:
            model: FiniteModel = bare.model if hasattr(bare, "state_masks") else cls._from_toy_text(bare)
        except AttributeError as error:
            raise ValueError(f"{bare} has no exact model: {error}") from error
        for wrapper in reversed(changing_wrappers(env)):
            if type(wrapper) in (gymnasium.wrappers.TransformReward, gymnasium.wrappers.ClipReward):
                model = model._with_rewards(wrapper.reward)
            elif type(wrapper).step is not gymnasium.ObservationWrapper.step:
                raise ValueError(
                    f"the exact model cannot follow the wrapper {type(wrapper).__name__}: use a learner, or "
                    "plan on env.unwrapped to leave the wrapper out"
                )
        return model

    @classmethod
    def _from_toy_text(cls, env: Any) -> FiniteModel:
        from design_envs.core.model_forms import table_outcomes

        table, kind = env.P, type(env)
        inherited = any(base.__module__.startswith("gymnasium.envs.") for base in kind.__mro__)
        own_step = inherited and not kind.step.__module__.startswith("gymnasium.envs.")
        if own_step or getattr(env, "fickle_passenger", False):
            missing = "what its own step adds" if own_step else "the fickle passenger"
            raise ValueError(
                f"the table P of {kind.__name__} lacks {missing}: use a learner, or plan on "
                "FiniteModel.from_table(env.unwrapped.P) to leave that out"
            )
        state, action = (int(getattr(each, "start", 0)) for each in (env.observation_space, env.action_space))
        outcomes = table_outcomes(table, state, action, int(getattr(env.action_space, "n", 0)))
        return cls.from_outcomes(*outcomes, getattr(env, "initial_state_distrib", None))

    def _with_rewards(self, transform: Callable[[float], Any]) -> FiniteModel:
        distinct, places = np.unique(self.rewards_by_outcome(), return_inverse=True)
        paid, again = (
            np.array(
                [transform(reward) if reward > -np.inf else reward for reward in distinct.tolist()], float
            )
            for _ in range(2)
        )
        if not np.array_equal(paid, again, equal_nan=True):
            raise ValueError("the reward wrapper gives different results for one reward: use a learner")
        outcomes = self.row_starts, self.next_states, self.probabilities, paid[places], self.ends
        return self.from_outcomes(self.n_actions, *outcomes, self.initial)

    @classmethod
    def from_table(cls, table: Any, initial: Any = None) -> FiniteModel:
        """Read Gymnasium's toy-text form.

        Args:
            table: `table[state][action]` lists `(probability, next state, reward, terminated)`. An action
                that is left out, or has no outcomes, is forbidden.
            initial: The probability of starting in each state. By default all are equal.

        Returns:
            The model.
        """
        from design_envs.core.model_forms import table_outcomes

        return cls.from_outcomes(*table_outcomes(table), initial)

    @classmethod
    def from_arrays(cls, transitions: Any, rewards: Any, initial: Any = None) -> FiniteModel:
        """Read pymdptoolbox's form, dense or sparse.

        Args:
            transitions: A states × states matrix for each action. Each row sums to 1.
            rewards: One for each state; or states × actions; or a states × states matrix for each action.
                `-inf` forbids an action.
            initial: The probability of starting in each state. By default all are equal.

        Returns:
            The model.

        Examples:
            >>> wait, walk = np.eye(2), [[0, 1], [0, 1]]
            >>> model = FiniteModel.from_arrays([wait, walk], [[0, 7], [0, -np.inf]])
        """
        from design_envs.core.model_forms import toolbox_outcomes

        return cls.from_outcomes(*toolbox_outcomes(transitions, rewards), initial)

    @classmethod
    def from_quantecon(
        cls, R: Any, Q: Any, s_indices: Any = None, a_indices: Any = None, initial: Any = None
    ) -> FiniteModel:
        """Read either form of QuantEcon's `DiscreteDP`.

        Args:
            R: The rewards, states × actions, where `-inf` forbids an action. Or one for each listed pair.
            Q: The probabilities, states × actions × states. Or pairs × states, dense or sparse.
            s_indices: The state of each pair. A pair that is not listed is forbidden.
            a_indices: The action of each pair.
            initial: The probability of starting in each state. By default all are equal.

        Returns:
            The model.
        """
        from design_envs.core.model_forms import quantecon_outcomes

        return cls.from_outcomes(*quantecon_outcomes(R, Q, s_indices, a_indices), initial)

    def to_table(self) -> ToyTextTable:
        """The model in Gymnasium's toy-text form, which `from_table` reads."""
        columns = self.probabilities, self.next_states, self.rewards_by_outcome(), self.ends
        outcomes: list[Any] = list(zip(*(column.tolist() for column in columns), strict=True))
        starts, actions = self.row_starts.tolist(), range(self.n_actions)
        rows = map(outcomes.__getitem__, map(slice, starts, starts[1:]))
        return {state: {action: next(rows) for action in actions} for state in range(self.n_states)}

    def to_mdptoolbox(self, dense: bool = False) -> tuple[Any, Floats]:
        """The model in pymdptoolbox's form. Episodes end in one added state, which absorbs and pays nothing.

        Args:
            dense: Give one array, and not a list of sparse matrices.

        Returns:
            The transitions, a matrix for each action, and the rewards, states × actions.
        """
        from scipy import sparse

        n_actions, added = self.n_actions, int(self.ends.any())
        size = self.n_states + added
        if dense and n_actions * size**2 > 3 * MAX_OUTCOMES:
            raise ModelTooLargeError(f"{size:,} states are too many for dense matrices")
        targets = np.where(self.ends, self.n_states, self.next_states)
        rows = np.repeat(np.arange(self.rewards.size), np.diff(self.row_starts))
        # pymdptoolbox is written for the matrix classes of scipy, not the newer array classes.
        moves = sparse.csr_matrix((self.probabilities, (rows, targets)), (self.rewards.size, size))
        absorbing = sparse.eye(added, size, size - 1)
        matrices = [
            sparse.vstack([moves[action::n_actions], absorbing], "csr") for action in range(n_actions)
        ]
        rewards = np.vstack([self.rewards, np.zeros((added, n_actions))])
        return (np.array([matrix.toarray() for matrix in matrices]) if dense else matrices), rewards


@kernel
def _normalise(row_starts: Array, probabilities: Floats) -> tuple[int, float]:
    """Remove rounding error from each row's sum. Returns the first faulty row, or -1, and its sum."""
    for row in range(len(row_starts) - 1):
        total = 0.0
        for outcome in range(row_starts[row], row_starts[row + 1]):
            if not probabilities[outcome] >= 0:
                return row, -1.0
            total += probabilities[outcome]
        if abs(total - 1) > ROW_SUM_TOLERANCE:
            return row, total
        if abs(total - 1) > 1e-15:
            for outcome in range(row_starts[row], row_starts[row + 1]):
                probabilities[outcome] /= total
    return -1, 1.0
