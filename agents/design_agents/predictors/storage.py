"""Read a fitted predictor from its .npz file: a JSON description and plain arrays."""

from pathlib import Path

from design_agents.predictors.adaptive import Adaptive
from design_agents.predictors.base import FORMAT_VERSION, PREDICTORS, Predictor
from design_agents.predictors.baselines import Commonest, Random, RepeatLast
from design_agents.predictors.hidden_markov import HiddenMarkov
from design_agents.predictors.markov import Markov
from design_agents.predictors.networks import LSTM, FeedForward
from design_agents.predictors.q_learning import QLearning
from design_agents.store import read_store
from design_envs.core.typed import typed
from design_envs.fbs.scheme import Scheme

_KINDS: tuple[type[Predictor], ...] = (
    Random,
    RepeatLast,
    Commonest,
    Markov,
    QLearning,
    HiddenMarkov,
    FeedForward,
    LSTM,
    Adaptive,
)
PREDICTORS.update({kind.name: kind for kind in _KINDS})


@typed
def load_predictor(path: str | Path) -> Predictor:
    """Read a fitted predictor.

    Args:
        path: A file that `Predictor.save` wrote.

    Returns:
        The predictor, with its settings and coding rules.
    """
    header, learnt = read_store(path, "predictor", FORMAT_VERSION)
    try:
        predictor = PREDICTORS[header["predictor"]](**header["settings"])
        scheme = header["scheme"]
        rules = tuple((pattern, stage) for pattern, stage in scheme["rules"])
        predictor.restore(Scheme(scheme["name"], tuple(scheme["stages"]), rules), learnt)
        predictor.synthetic = bool(header["synthetic"])
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise ValueError(f"{path} holds a damaged predictor: {error}") from error
    return predictor
