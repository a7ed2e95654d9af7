"""The agents by name, and the settings that were tuned for each environment."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from design_agents.agent import FORMAT_VERSION, Agent, Env
from design_agents.outside import outside_agent
from design_agents.store import read_store
from design_envs._support.extras import require
from design_envs._support.imports import load_object
from design_envs.core.checks import one_of
from design_envs.core.typed import typed
from design_envs.registry import env_ids

UNTUNED_STEPS = 100_000


class Entry(NamedTuple):
    location: str  # "module:Class", within this package
    summary: str
    needs: tuple[str, str] | None = None  # an optional library, and the extra that installs it


_SB3, _PYMOO = ("sb3_contrib", "sb3"), ("pymoo", "pymoo")

AGENTS = {
    "random": Entry("random_play:RandomPlay", "Uniform random play, masks ignored"),
    "backward-induction": Entry("planning.agents:BackwardInduction", "The exact plan for the horizon"),
    "value-iteration": Entry("planning.agents:ValueIteration", "Plans on the exact model"),
    "gauss-seidel": Entry("planning.agents:GaussSeidel", "Value iteration, updated in place"),
    "policy-iteration": Entry("planning.agents:PolicyIteration", "Evaluates a policy, then improves it"),
    "modified-policy-iteration": Entry(
        "planning.agents:ModifiedPolicyIteration", "Policy iteration with rough evaluation"
    ),
    "relative-value-iteration": Entry(
        "planning.agents:RelativeValueIteration", "Plans for the best mean reward a step"
    ),
    "q-learning": Entry("tabular.agents:QLearning", "Tabular, off-policy"),
    "sarsa": Entry("tabular.agents:Sarsa", "Tabular, on-policy"),
    "ppo": Entry("deep:PPO", "Stable-Baselines3 PPO", _SB3),
    "a2c": Entry("deep:A2C", "Stable-Baselines3 A2C", _SB3),
    "dqn": Entry("deep:DQN", "Stable-Baselines3 DQN", _SB3),
    "sac": Entry("deep:SAC", "Stable-Baselines3 SAC, for continuous actions", _SB3),
    "maskable-ppo": Entry("deep:MaskablePPO", "PPO that takes allowed actions alone", _SB3),
    "recurrent-ppo": Entry("deep:RecurrentPPO", "PPO with an LSTM for memory", _SB3),
    "preference-ppo": Entry(
        "tradeoffs.preference_ppo:PreferencePPO",
        "MaskablePPO that is told a preference among the objectives",
        _SB3,
    ),
    "front-oracle": Entry("oracles.fronts:FrontOracle", "Builds each design of the true front in turn"),
    "average-brief": Entry(
        "oracles.condo:AverageBrief", "The optimal policy for the mean brief of CondoBrief-v0"
    ),
    "target-design": Entry(
        "oracles.condo:TargetDesign", "Fetches the best design for a brief of CondoBrief-v0"
    ),
    "bayes": Entry("oracles.fbs:Bayes", "The optimal policy of FBSAssist-v0"),
    "memoryless": Entry("oracles.fbs:Memoryless", "The best policy without memory on FBSAssist-v0"),
    "scan": Entry("oracles.shading:Scan", "The optimal policy of Shading-v0"),
    "single-design": Entry("oracles.shading:SingleDesign", "One building for every brief of Shading-v0"),
    "paper-setting": Entry("oracles.shading:FixedSetting", "The paper's GA operators and rates"),
    "best-setting": Entry("oracles.shading:BestSetting", "The best fixed GA operators and rates"),
    "best-known-room": Entry("oracles.parametric:BestKnownRoom", "Goes to the best known room for the brief"),
    "known-front": Entry(
        "oracles.parametric:KnownFront", "Proposes the best designs of Parametric-v0 at once"
    ),
    "enumeration": Entry("search.players:Enumeration", "Every design, in shuffled order"),
    "random-search": Entry("search.players:RandomSearch", "Random designs, none twice"),
    "hill-climbing": Entry("search.players:HillClimbing", "Steepest ascent with restarts"),
    "stepping": Entry("search.players:Stepping", "Walks along one parameter"),
    "bisection": Entry("search.players:Bisection", "Halves the range of one parameter"),
    "ga": Entry("search.players:GeneticAlgorithm", "The thesis's binary genetic algorithm"),
    "nsga2": Entry("search.players:NSGA2Search", "NSGA-II, for one objective or several"),
    "cma-es": Entry("search.players:CMAES", "pymoo's CMA-ES", _PYMOO),
    "differential-evolution": Entry(
        "search.players:DifferentialEvolution", "pymoo's differential evolution", _PYMOO
    ),
    "particle-swarm": Entry("search.players:ParticleSwarm", "pymoo's particle swarm", _PYMOO),
    "sms-emoa": Entry("search.players:SMSEMOA", "pymoo's SMS-EMOA", _PYMOO),
}
# For tasks without an exact model: the agents that are told the answer, and whether that makes them optimal.
ORACLES = {
    "bayes": True,
    "scan": True,
    "front-oracle": True,
    "known-front": True,
    "target-design": False,
    "best-known-room": False,
    "best-setting": False,
}


def agent_class(name: str) -> type[Agent]:
    """The class behind one of our names, `file.py:Class` or `module:Class`.

    Raises `MissingExtraError` if its library is not installed.
    """
    if ":" in name:
        return outside_agent(name)
    entry = AGENTS[one_of("agent", name, AGENTS)]
    if entry.needs:
        require(*entry.needs, f"The agent {name}")
    found: type[Agent] = load_object(f"design_agents.{entry.location}")
    return found


@typed
def oracle_for(env: Env) -> str | None:
    """The one of `ORACLES` that suits `env`, if any does."""
    return next((name for name in ORACLES if agent_class(name).unsuited(env) is None), None)


@typed
def make_agent(name: str, env: Env, seed: int = 0, **settings: Any) -> Agent:
    """An agent with the settings that were tuned for `env`, if any were; `settings` override them."""
    tuned = {key: value for key, value in _tuned(env).get(name, {}).items() if key != "steps"}
    return agent_class(name)(env, seed, **(tuned | settings))


def tuned_steps(env: Env) -> int:
    """The budget for which the agents' settings were tuned on an environment."""
    return int(_tuned(env).get("steps", UNTUNED_STEPS))


@typed
def load_agent(path: str | Path, env: Env) -> Agent:
    """Read any of our agents from a file that its `save` wrote."""
    saved = read_store(path, "agent", FORMAT_VERSION)[0].get("agent")
    for name, entry in AGENTS.items():
        if entry.location.endswith(f":{saved}"):
            return agent_class(name).load(path, env)
    raise ValueError(f"{path} holds a {saved}, which is not one of our agents: call that class's own load")


def _tuned(env: Env) -> dict[str, Any]:
    if env.spec is None or env.spec.id not in env_ids():
        return {}
    path = Path(__file__).with_name("settings") / f"{env.spec.id.partition('/')[2]}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
