"""FBSDesign-v0: spend a designer's time on concepts and candidates, and hand one design in."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from gymnasium import spaces

from design_envs.briefs import CHALLENGE_SPLITS
from design_envs.core import checks
from design_envs.core.arrays import Array, Floats, Ints
from design_envs.core.chance import new_stream
from design_envs.core.rules import merged
from design_envs.core.task import Rules, State, Task, named_state
from design_envs.core.typed import typed
from design_envs.fbs.project.board import (
    ACTIVITIES,
    AHEAD,
    CONCEPT,
    COST_LEFT,
    ESTIMATE,
    HAND_IN,
    LEFT,
    NET,
    NEXT,
    PER_CONCEPT,
    PER_COUNT,
    PRESENT,
    WIDTH,
)
from design_envs.fbs.project.index import solve
from design_envs.fbs.tasks import fbs_design_rules as rules
from design_envs.fbs.tasks.fbs_design_rules import EVIDENCE, N_DISCIPLINES, Data, Generator

if TYPE_CHECKING:
    from PIL.Image import Image

    from design_envs.core.episodes import Episodes

LEVELS = {
    "small": Generator(4, 2, 1, 1, spread_range=1.0),
    "medium": Generator(20, 4, 1, 2, spread_range=1.0),
    "large": Generator(40, 5, 2, 3, cost_range=1.0, odds_range=2.0, weight_range=3.0),
}
STOCK = "stock design"
_LARGEST_ENTRY = 2000.0  # more than any sum of gains, under any weights


class FBSDesign(Task):
    """Spend a designer's time on concepts and candidates, and hand one design in.

    A challenge task: each episode draws a new, synthetic project. *Reformulation* opens a concept,
    *Synthesis* makes one of its candidates, and some *Analyses* and an *Evaluation* follow. Each activity
    costs time, and raises the candidate's estimated worth by its gain or lowers it by its loss. The two
    cancel on average, so a large gain is rare. Reformulation moves all of a concept's candidates alike. Only
    an evaluated candidate, or the stock design of worth 0, can be handed in.

    | Level | Candidates | Analyses of each | Gains and losses | Optimum |
    | --- | ---: | --- | --- | --- |
    | `"small"` | 4 | 1 | Shown | Exact |
    | `"medium"` | 20 | 1 or 2 | Shown | Exact |
    | `"large"` | 40 | 2 or 3 | Multiplied by hidden weights | A bound: the optimum if they were shown |

    On the large level, the client has a hidden weight for each of eight disciplines. Each activity shows its
    shares of them, and its gain and loss are multiplied by the weights' geometric mean under those shares.
    The `"shifted"` briefs have a fifth more candidates, and each activity costs half as much.

    ## Observation
    A `Dict`. `"nodes"` has a row for each candidate, after one for the stock design. Spare rows are zeros.

    | Columns | Content |
    | --- | --- |
    | 0, 1 | 1 if the row is in use; its concept's number / 64 |
    | 2 to 4 | Its estimated worth; the cost of its remaining activities; the first less the second |
    | 5 | The number of those activities / 8 |
    | 6 to 10 | The next one: Reformulation, Synthesis, Analysis, Evaluation or handing in |
    | From 11 | The cost, gain and loss of each, the next first |
    | After those | On the large level, the eight shares of each |

    `"globals"` holds the best worth that can be handed in now, the highest entry of column 4, and the latest
    activity, one-hot. On the large level an 8 × 9 table follows: the sum, over the activities so far, of
    their shares times (their shares, and the log of the multiplier that their outcome showed).

    ## Actions
    `Discrete`, one for each row: do that candidate's next activity. Action 0 hands in the stock design. Spare
    rows are masked, and change nothing.

    ## Reward
    Minus the activity's cost or, on handing in, the design's worth.

    ## Episode end
    Handing in terminates. The horizon truncates.

    ## Arguments
    - `level`: `"small"`, `"medium"` (the default) or `"large"`.
    - `project`: your own project in place of a level, as the path of a table with the columns `concept`,
      `candidate`, `activity`, `cost`, `best`, `worst` and `chance`.
    - `horizon`: the most steps in an episode. By default there is time for every activity. With less, the
      optimum is a bound.
    """

    rules = Rules(rules.start, rules.transition, rules.observe, rules.mask, generate=rules.generate)
    data: Data

    @typed
    def __init__(
        self, level: str | None = None, project: str | Path | None = None, horizon: int | None = None
    ) -> None:
        usual = LEVELS[checks.one_of("level", "medium" if level is None else level, LEVELS)]
        shifted = usual._replace(candidates=round(1.2 * usual.candidates), cost=usual.cost / 2)
        self.concept_names: tuple[str, ...] = ()
        if project is None:
            self.briefs, given, unit = CHALLENGE_SPLITS, np.zeros((0, 0), np.float32), 1.0
            rows, slots = 1 + shifted.candidates, 3 + usual.most_analyses
            self._enough_steps = shifted.candidates * slots + 1
            self.action_names = (STOCK, *(f"candidate {row}" for row in range(1, rows)))
        elif level is None:
            from design_envs.fbs.project.reader import read_project

            given, unit, self.concept_names, candidates = read_project(project)
            self._enough_steps = round(given[:, LEFT].sum() / PER_COUNT) + 1
            rows, slots = len(given), (given.shape[1] - AHEAD) // WIDTH
            self.action_names = (
                STOCK,
                *candidates,
                *(f"spare {row}" for row in range(1 + len(candidates), rows)),
            )
        else:
            raise ValueError("give a level or your own project, not both")
        self.data = Data(usual, shifted, CHALLENGE_SPLITS["shifted"][0], given, unit)
        self.hides_weights = hides = usual.weight_range > 0
        self.board_width = AHEAD + WIDTH * slots
        self.horizon = checks.horizon(self._enough_steps if horizon is None else horizon)
        self.optimum_kind = "bound" if hides or self.horizon < self._enough_steps else "exact"
        self.state_dtype = named_state(
            board=(np.float32, (rows, self.board_width)),
            done=(np.int8, rows),
            luck=(np.float32, (rows, slots)),
            shares=(np.float32, (rows if hides else 1, slots, N_DISCIPLINES)),
            log_weights=(float, N_DISCIPLINES),
            evidence=(float, (N_DISCIPLINES, N_DISCIPLINES + 1)),
            trail=(np.float32, (rows, slots + 1)),  # each estimate so far
            protocol=(np.int8, rows * slots),  # each activity so far
            steps=int,
            latest=int,
            chosen=int,
            spent=float,
            best_finished=float,
        )
        nodes = rows, self.board_width + hides * slots * N_DISCIPLINES
        overall = (EVIDENCE + hides * N_DISCIPLINES * (N_DISCIPLINES + 1),)
        self.observation_space = spaces.Dict(
            nodes=spaces.Box(-_LARGEST_ENTRY, _LARGEST_ENTRY, nodes, np.float32),
            globals=spaces.Box(-_LARGEST_ENTRY, _LARGEST_ENTRY, overall, np.float32),
        )
        self.action_space = spaces.Discrete(rows)

    def greedy_scores(self, observations: Any) -> Array:
        """What the greedy rule maximises: each candidate's estimate, less the cost of finishing it."""
        return np.asarray(observations["nodes"][..., NET])

    def shortened(self, steps: int) -> Self:
        twin = super().shortened(steps)
        if twin is not self and steps < self._enough_steps:
            twin.optimum_kind = "bound"
        return twin

    def optimal_return(self, briefs: Ints) -> float:
        def by_formula(brief: int) -> float:
            states = np.zeros(1, self.state_layout)
            merged(self, _generate_first)(self.data, states, brief, new_stream(0))
            return solve(rules.informed_board(self.data, states[0]))[0] * self.data.unit

        return self._mean_optimum(briefs, lambda new: map(by_formula, new))

    def optimal_returns(self, episodes: Episodes) -> Floats:
        """What the informed index policy earns with each episode's own luck."""
        return rules.informed_returns(self.data, episodes.states.copy())

    def describe(self, state: State) -> dict[str, Any]:
        unit, candidates = self.data.unit, []
        for number, row in enumerate(state.board[state.board[:, PRESENT] > 0][1:].astype(float), 1):
            concept, left = round(row[CONCEPT] / PER_CONCEPT), round(row[LEFT] / PER_COUNT)
            ahead = (unit * row[AHEAD:]).reshape(-1, WIDTH)[:left].tolist()
            candidates.append(
                {
                    "name": self.action_names[number],
                    "concept": self.concept_names[concept - 1]
                    if self.concept_names
                    else f"concept {concept}",
                    "next": ACTIVITIES[row[NEXT:AHEAD].argmax()],
                    "estimates": (
                        unit * state.trail[number, : state.done[number] + 1].astype(float)
                    ).tolist(),
                    "cost_left": float(unit * row[COST_LEFT]),
                    "ahead": [dict(zip(("cost", "gain", "loss"), own, strict=True)) for own in ahead],
                }
            )
        return {
            "candidates": candidates,
            "protocol": [ACTIVITIES[activity] for activity in state.protocol[: state.steps]],
            "latest": self.action_names[state.chosen] if state.chosen >= 0 else None,
            "handed_in": bool(state.latest == HAND_IN),
            "worth": float(state.board[state.chosen, ESTIMATE]) * unit if state.latest == HAND_IN else 0.0,
            "time": float(state.spent),
            "weights_hidden": self.hides_weights,
        }

    def infos(self, states: Array) -> dict[str, Array]:
        """The worth is that of the design handed in, and 0 before."""
        worth = states["board"][np.arange(len(states)), states["chosen"], ESTIMATE].astype(float)
        return {
            "objectives/worth": np.where(states["latest"] == HAND_IN, worth * self.data.unit, 0.0),
            "objectives/time": states["spent"].copy(),
        }

    def text(self, state: State) -> str:
        from design_envs.fbs.project.views import project_text

        return project_text(self.describe(state))

    def picture(self, state: State) -> Image:
        from design_envs.fbs.project.views import project_picture

        return project_picture(self.describe(state))


generate: Any = None  # `merged` puts the seeded rule in its place


def _generate_first(data: Data, states: Array, brief: int, chance: Array) -> None:
    generate(data, states[0], brief, chance)
