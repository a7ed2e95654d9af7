"""Find the states of a finite task in plain Python, by trying every action and every draw, breadth first."""

import copy
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from design_envs.core.arrays import Array
from design_envs.core.chance import new_script, next_script, script_probability
from design_envs.core.observations import leaves
from design_envs.core.rules import functions_of

MAX_FOUND_STATES = 200_000
_ADVICE = "set n_states, and write number and restore"

Key = tuple[float, ...]  # an observation's entries


class Discovery:
    """Every state that an episode of any brief can reach, in the order of their observations."""

    def __init__(self, task: Any) -> None:
        self._task, self._rules = task, functions_of(task)
        self._acting: dict[Key, SimpleNamespace] = {}
        final: dict[Key, SimpleNamespace] = {}  # those in which an episode only ever ends
        if sum(map(len, task.briefs.values())) > MAX_FOUND_STATES:
            raise ValueError(f"{type(task).__name__} has over {MAX_FOUND_STATES:,} briefs: {_ADVICE}")
        briefs = sorted({brief for split in task.briefs.values() for brief in split})
        frontier = [state for brief in briefs for state in self._starts(brief) if self._is_new(state)]
        actions = range(task.action_space.start, task.action_space.start + task.action_space.n)
        for steps_left in reversed(range(task.horizon)):
            reached, frontier = frontier, []
            for state in reached:
                for action in actions:
                    for following, (_, terminated) in self._outcomes(
                        state, self._rules["transition"], action
                    ):
                        if terminated or not steps_left:
                            final.setdefault(self._key(following), following)
                        elif self._is_new(following):
                            frontier.append(following)
                if len(self._acting) + len(final) > MAX_FOUND_STATES:
                    raise ValueError(f"{type(task).__name__} has over {MAX_FOUND_STATES:,} states: {_ADVICE}")
            if not frontier:
                break
        for state in final.values():
            state._final = True
        found = final | self._acting
        self._numbers = {key: number for number, key in enumerate(sorted(found))}
        self.states = [found[key] for key in self._numbers]

    def number(self, state: SimpleNamespace) -> int:
        if (key := self._key(state)) not in self._numbers:
            raise ValueError(
                f"no action or draw from `chance` led to {state}: does a rule draw in another way?"
            )
        return self._numbers[key]

    @staticmethod
    def is_final(state: SimpleNamespace) -> bool:
        """Whether no episode goes on from a restored state. The task's rules need not cope with one."""
        return hasattr(state, "_final")

    def _starts(self, brief: int) -> Iterator[SimpleNamespace]:
        self._rules["generate"](self._task, blank := SimpleNamespace(), brief, new_script())
        return (state for state, _ in self._outcomes(blank, self._rules["start"], brief))

    def _outcomes(
        self, state: SimpleNamespace, rule: Callable[[Any, Any, int, Array], Any], argument: int
    ) -> Iterator[tuple[SimpleNamespace, Any]]:
        script, more = new_script(), True
        while more:
            result = rule(self._task, following := copy.deepcopy(state), argument, script)
            if script_probability(script) > 0:
                yield following, result
            more = next_script(script)

    def _is_new(self, state: SimpleNamespace) -> bool:
        known = self._acting.setdefault(self._key(state), state)
        if known is not state and _comparable(known) != _comparable(state):
            raise ValueError(
                f"{vars(known)!r:.200} and {vars(state)!r:.200} are observed alike, so no optimum would be "
                f"exact. Observe what sets them apart or, if it has no effect, {_ADVICE}"
            )
        return known is state

    def _key(self, state: SimpleNamespace) -> Key:
        parts = leaves(self._task.observation_space, self._task.observe(state))
        return tuple(
            np.concatenate([np.ravel(values).astype(part.dtype) for _, part, values in parts]).tolist()
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_rules"}


def _comparable(value: Any) -> Any:
    """`==` does not compare arrays, or the objects of an ordinary class, by their contents."""
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, dict):
        return {key: _comparable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_comparable, value)]
    if isinstance(value, SimpleNamespace) or (
        hasattr(value, "__dict__") and "__eq__" not in vars(type(value))
    ):
        return _comparable(vars(value)) if copy.deepcopy(value) is not value else value
    return value
