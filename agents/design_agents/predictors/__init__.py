"""Predictors of a designer's next stage, behind one interface: fit, forecast, suggest, save."""

from design_agents.predictors.adaptive import Adaptive
from design_agents.predictors.base import PREDICTORS, Predictor
from design_agents.predictors.baselines import Commonest, Random, RepeatLast
from design_agents.predictors.hidden_markov import HiddenMarkov
from design_agents.predictors.markov import Markov
from design_agents.predictors.networks import LSTM, FeedForward
from design_agents.predictors.q_learning import QLearning
from design_agents.predictors.storage import load_predictor

__all__ = [
    "LSTM",
    "PREDICTORS",
    "Adaptive",
    "Commonest",
    "FeedForward",
    "HiddenMarkov",
    "Markov",
    "Predictor",
    "QLearning",
    "Random",
    "RepeatLast",
    "load_predictor",
]
