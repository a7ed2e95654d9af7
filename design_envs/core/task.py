"""The task contract: data and one transition, from which every kind of environment is made."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from gymnasium import spaces

from design_envs.core import checks
from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.episodes import Episodes
from design_envs.core.rules import GENERATED, Definition, Rules, State, named_state

if TYPE_CHECKING:
    from PIL.Image import Image

__all__ = ["GENERATED", "OptimumKind", "Rules", "State", "Task", "named_state"]

OptimumKind = Literal["exact", "estimate", "bound", "best known"]


class Task(Definition):
    """A design problem. A subclass takes plain JSON arguments, `horizon` among them, and sets attributes.

    A task never changes once it is made: all that varies lives in each episode's state.

    Attributes:
        rules (Rules): the functions that start, step and observe an episode.
        data (NamedTuple): what the rules read: numbers, arrays and other such tuples.
        state_dtype (numpy.dtype): `named_state(...)`; or the type of a flat row's entries, by default int64.
        state_size (int): the length of a flat row.
        observation_space (Space): `Discrete`, `MultiDiscrete`, `MultiBinary` or `Box`, of any shape, or a
            `Dict` of those.
        action_space (Space): `Discrete`, or a flat `MultiDiscrete` or `Box`.
        action_names (tuple[str, ...]): of each `Discrete` action, or of each entry of another kind.
        horizon (int): the step at which an episode is truncated.
        briefs (Mapping): disjoint numbers under `"train"`, `"test"` and, for tuning, `"validation"`. With
            the rule `generate`, use `GENERATED`: 10¹² for training and 1,000 for each of the others.
        reward_space (Box): for vector rewards alone.
        reference_point (numpy.ndarray): with vector rewards, the origin of the hypervolume.
        optimum_kind (str): `"exact"`, `"estimate"`, `"bound"` or `"best known"`, if an optimum is known.
        revision (int): raise it when a correction changes the results. Reports never pool two revisions.
        searches (bool): whether a step is an evaluation, and the return so far the best found so far.
        fully_observed (bool): whether an observation shows the whole state. Only then may an agent search
            on copies of a test episode.
        test_episodes (int): how many are played for a score that cannot be computed exactly.
        evaluate (Callable): for an evaluator in Python beside compiled rules. It is called before each step
            with all states, all actions and which episodes will move, and writes into the states.
    """

    reference_point: Floats
    action_names: tuple[str, ...] = ()
    optimum_kind: OptimumKind | None = None
    revision: int = 1
    searches: bool = False
    fully_observed: bool = False
    test_episodes: int = 1000

    def describe(self, state: State) -> dict[str, Any]:
        """The design in a state, as plain JSON values. By default, the state's fields.

        Args:
            state: one episode's state.
        """
        if isinstance(state, np.ndarray):
            return {"state": state.tolist()}
        return {name: state[name].tolist() for name in state.dtype.names}

    def info(self, state: State) -> Mapping[str, Any]:
        """Named values for the `info` of `reset` and `step`, with the same names in every state.

        Name each objective `"objectives/NAME"`, and how far the design breaks its limits `"violation"`.
        `info["cost"]` is then the violation on an episode's last step, and 0 before. A task that charges
        at other steps gives `"cost"` itself.

        Args:
            state: one episode's state.
        """
        return {}

    def infos(self, states: Array) -> Mapping[str, Array]:
        """`info` of a batch of states, with an array for each name. Define it to save the Python loop.

        Args:
            states: an array with a state for each episode.
        """
        rows = [self.info(state) for state in states]
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    def text(self, state: State) -> str:
        """The design in a state, for a terminal.

        Args:
            state: one episode's state.
        """
        return "".join(f"{name}: {value}\n" for name, value in self.describe(state).items())

    def picture(self, state: State) -> Image:
        """The design in a state, as an RGB image whose size never changes. By default, the text.

        Args:
            state: one episode's state.
        """
        from design_envs.core.canvas import text_picture

        return text_picture(self.text(state))

    def describe_action(self, action: Array) -> dict[str, Any]:
        """An action of several entries, by name and in a designer's terms.

        Args:
            action: a member of the action space.
        """
        names = self.action_names or [f"a{place}" for place in range(len(action))]
        return dict(zip(names, action.tolist(), strict=True))

    def action_from(self, entries: Mapping[str, Any]) -> Array:
        """The inverse of `describe_action`.

        Args:
            entries: a value for each entry, by name.
        """
        if isinstance(space := self.action_space, spaces.Box):
            for (name, value), low, high in zip(entries.items(), space.low, space.high, strict=True):
                checks.number(name, value, low, high)
        return np.array(list(entries.values()))

    def optimal_return(self, briefs: Ints) -> float:
        """The best expected undiscounted return. `optimum_kind` says how sure it is.

        Args:
            briefs: the numbers of the briefs to average over.
        """
        raise ValueError(f"no optimum is known for this {type(self).__name__}")

    def optimal_returns(self, episodes: Episodes) -> Floats:
        """The optimum of each of some episodes.

        Agents are scored against this, so a task that can use each episode's own start or luck should.

        Args:
            episodes: ones that have just started, with their `states` and `briefs`. Step only a copy.
        """
        briefs, places = np.unique(episodes.briefs, return_inverse=True)
        return np.array([self.optimal_return(np.array([brief])) for brief in briefs])[places]

    def pareto_front(self, gamma: float = 1.0) -> list[Floats]:
        """With vector rewards, the returns of the non-dominated finished designs.

        Args:
            gamma: the discount factor.
        """
        raise NotImplementedError

    def close(self) -> None:
        """Release what the task holds, such as processes. The environment that made the task calls it."""

    def shortened(self, steps: int) -> Self:
        """This task, cut off after `steps` steps if its horizon does not come first.

        Args:
            steps: the most steps in an episode.
        """
        if steps >= self.horizon:
            return self
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), horizon=steps, _optima={})
        return twin

    def _mean_optimum(self, briefs: Ints, solve: Callable[[list[int]], Iterable[float]]) -> float:
        """The mean over some briefs. `solve` gives the optimum of each brief that is not known yet."""
        known: dict[int, float] = vars(self).setdefault("_optima", {})
        if new := sorted(set(briefs.tolist()) - set(known)):
            known.update(zip(new, solve(new), strict=True))
        return float(np.mean([known[brief] for brief in briefs.tolist()]))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self
