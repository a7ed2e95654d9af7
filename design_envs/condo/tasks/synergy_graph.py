"""Between `Synergies` and the padded graph of options that CondoSynergy-v0 keeps and shows."""

from collections.abc import Mapping

import numpy as np

from design_envs.condo.synergies import Synergies
from design_envs.condo.tasks.synergy_rules import EDGE_FEATURES, GAIN, INTERACTION, OPEN, RIVAL, Graph
from design_envs.core.arrays import Array, Bools
from design_envs.core.task import State

MAX_GRAPH_EDGES = 1_000_000


def check_size(components: int, places: int, partners: int = 0) -> None:
    if (edges := components * places * (places - 1 + partners)) > MAX_GRAPH_EDGES:
        raise ValueError(
            f"{components:,} components of up to {places:,} options, each in up to {partners:,} pairs, "
            f"need an observation of {edges:,} edges; the limit is {MAX_GRAPH_EDGES:,}"
        )


def graph_of(problem: Synergies, partners: int = 0) -> Graph:
    """A problem as a graph, with room for at least so many partners of an option."""
    (components, places), exists = problem.worth.shape, np.isfinite(problem.worth)
    counts = np.bincount(problem.pairs.ravel(), minlength=problem.worth.size)
    check_size(components, places, partners := max(partners, int(counts.max())))
    neighbours = np.zeros((problem.worth.size, max(places - 1 + partners, 1)), np.int32)
    edges = np.zeros((*neighbours.shape, len(EDGE_FEATURES)), np.float32)

    nodes = np.arange(problem.worth.size)[:, None]
    rivals = nodes - nodes % places + (nodes + np.arange(1, places)) % places
    present = exists.ravel()[nodes] & exists.ravel()[rivals]
    neighbours[:, : places - 1], edges[:, : places - 1, RIVAL] = rivals * present, present

    ones, others = np.vstack([problem.pairs, problem.pairs[:, ::-1]]).T
    order = np.argsort(ones, kind="stable")
    slots = ones[order], places - 1 + np.arange(len(order)) - (counts.cumsum() - counts)[ones[order]]
    neighbours[slots] = others[order]
    edges[*slots, INTERACTION] = np.tile(problem.effects, 2)[order]
    worth = np.where(exists, problem.worth, 0).astype(np.float32)
    return Graph(exists.sum(axis=1, dtype=np.int32), worth.ravel(), neighbours, edges)


def whole_problem(graph: Graph | State) -> Synergies:
    """The catalogue of an episode, whatever has been chosen."""
    exists = np.arange(len(graph.worth) // len(graph.sizes)) < graph.sizes[:, None]
    return _problem(exists, graph.worth, graph.neighbours, graph.edges)


def open_problem(observation: Mapping[str, Array], places: int) -> Synergies:
    """The choices that one observation shows to be left."""
    nodes = observation["nodes"]
    exists = nodes[:, OPEN].reshape(-1, places) > 0
    return _problem(exists, nodes[:, GAIN], observation["neighbours"], observation["edges"])


def _problem(exists: Bools, worth: Array, neighbours: Array, edges: Array) -> Synergies:
    effects = edges[..., INTERACTION]
    nodes, slots = np.nonzero((effects != 0) & (neighbours > np.arange(len(worth))[:, None]))
    return Synergies(
        np.where(exists, worth.reshape(exists.shape), -np.inf)[exists[:, 0]].astype(np.float64),
        np.column_stack([nodes, neighbours[nodes, slots]]),
        effects[nodes, slots].astype(np.float64),
    )
