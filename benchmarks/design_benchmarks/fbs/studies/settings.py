"""The settings of a study. The defaults are the papers'."""

from dataclasses import dataclass
from typing import Any

from design_agents.predictors.markov import MAX_ORDER
from design_envs.core import checks

Row = dict[str, Any]
Rows = list[Row]


@dataclass(frozen=True)
class Settings:
    """The settings of a study. The defaults are the papers'.

    Args:
        folds: Folds for the comparison of predictors.
        q_folds: Folds for the Q-learning agent. Its Markov baseline leaves one designer out.
        realisations: Sampled predictions of each action.
        group_size: Designers in the high and in the low group.
        order: The order of the longer Markov chain.
        networks: Whether to train the feed-forward and LSTM networks.
        sensitivity: Whether to train the LSTM under other settings too.
        seed: The seed of the folds and of all sampling.
    """

    folds: int = 5
    q_folds: int = 11
    realisations: int = 50
    group_size: int = 10
    order: int = 3
    networks: bool = True
    sensitivity: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        for name, least in {"folds": 2, "q_folds": 2, "realisations": 1, "group_size": 2}.items():
            checks.whole_number(name.replace("_", " "), getattr(self, name), least)
        checks.whole_number("order", self.order, 2, MAX_ORDER)
        checks.whole_number("seed", self.seed, 0, 2**32 - 1)
        checks.flag("networks", self.networks)
        checks.flag("sensitivity", self.sensitivity)
