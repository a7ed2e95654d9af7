"""A site's worth as a weighted sum of terms, which is the form that the searches read.

A term counts if its owner is built and none of its blockers is. A ray from a wall is one, and so is a face of
the envelope, which the next cell covers. The neighbours own their rays as one more cell that is always built.
"""

from typing import NamedTuple

import numpy as np

from design_envs.core.arrays import Array, Ints
from design_envs.core.compiled import inlined
from design_envs.shading.massing.model import DAYLIGHT, ENVELOPE, LOAD, SUN_TAKEN, Model, Site, open_rays
from design_envs.shading.massing.rays import unpacked
from design_envs.shading.massing.sunshine import RAYS

# A term's tally is this for each of its conditions that fails, plus the numbers of the cells that fail them.
FAILURE = 1 << 16


class Terms(NamedTuple):
    """The terms and, as they change with the form, their tallies and the cells' gains."""

    weights: Array
    member_starts: Array
    members: Array  # of each term: its owner, and then its blockers
    term_starts: Array  # for each cell: where the terms that it owns start, and then those that it blocks
    terms: Array
    tallies: Array
    gains: Ints  # what the form is worth with each cell, less what it is worth without


def terms_of(model: Model, site: Site, solid: bool = False) -> Terms:
    """The terms of a site on which nothing is built.

    With `solid`, they hold only for forms in which no cell hangs. A rising ray then meets a column's lowest
    cell first, and a column has one floor and one roof. So no term has two members in a column.
    """
    from scipy.sparse import csr_array, vstack

    rays, weights, height, cells = model.rays, site.weights, model.shape[2], int(np.prod(model.shape))
    own = weights[DAYLIGHT] * model.daylight - weights[LOAD] * model.load[site.climate, site.rotation]
    by_kind = np.vstack([own, weights[SUN_TAKEN] * model.winter[site.climate, site.rotation]])
    ray_worth = (by_kind[rays.kinds] * unpacked(open_rays(model, site.storeys))).ravel()
    counted = np.diff(rays.paths // height, prepend=0) != 0 if solid else np.ones(len(rays.paths), bool)
    counted[rays.path_starts[rays.path_starts < len(counted)]] = True
    paths = csr_array((counted, rays.paths, rays.path_starts), (len(ray_worth), cells))

    numbers = np.pad(np.arange(cells).reshape(model.shape), 1, constant_values=cells)
    next_cells = np.array(
        [np.roll(numbers, way, axis)[1:-1, 1:-1, 1:-1] for axis in range(3) for way in (1, -1)]
    )
    face_worth = -weights[ENVELOPE] * model.faces.repeat(2 * cells).reshape(next_cells.shape)
    if solid:
        next_cells[4:], face_worth[4:, :, :, 1:] = cells, 0
    covers = csr_array((np.ones(6 * cells, bool), next_cells.ravel(), np.arange(6 * cells + 1)))[:, :cells]

    worth, blockers = np.append(ray_worth, face_worth), csr_array(vstack([paths, covers], "csr"))
    owners = np.append(
        np.minimum(np.arange(len(ray_worth)) // (2 * RAYS), cells), np.tile(np.arange(cells), 6)
    )
    buildable = np.append(np.arange(height) < site.limits[:, None], True)
    blockers.data &= buildable[blockers.indices]
    blockers.eliminate_zeros()
    can_change = buildable[owners] & ((owners < cells) | (np.diff(blockers.indptr) > 0))
    kept = np.flatnonzero(can_change & (worth != 0))

    # Terms with the same members become one. They are told apart by a sum of random 64-bit keys.
    keys = np.random.default_rng(0).integers(2**64, size=(2, cells + 1), dtype=np.uint64)
    _, first, same = np.unique(blockers[kept] @ keys[0, :cells] + keys[1, owners[kept]], True, True)
    order = np.argsort(first)
    worth, kept = np.bincount(same, worth[kept])[order].astype(np.int32), kept[first[order]]
    return _indexed(worth, owners[kept], blockers[kept].indptr, blockers[kept].indices, cells)


def _indexed(weights: Array, owners: Ints, starts: Array, blockers: Array, cells: int) -> Terms:
    members, member_starts = np.insert(blockers, starts[:-1], owners), starts + np.arange(len(starts))
    roles = 2 * members + 1
    roles[member_starts[:-1]] -= 1
    order = np.argsort(roles.astype(np.uint16), kind="stable")
    terms = np.repeat(np.arange(len(weights), dtype=np.uint32), np.diff(member_starts))[order]
    term_starts = np.searchsorted(roles[order], np.arange(2 * cells + 1)).astype(np.uint32)
    gains = np.bincount(owners, weights, cells + 1)
    gains -= np.bincount(blockers, np.repeat(weights * (owners == cells), np.diff(starts)), cells + 1)
    tallies = np.where(owners < cells, FAILURE + owners, 0).astype(np.int32)
    members, member_starts = members.astype(np.uint16), member_starts.astype(np.uint32)
    return Terms(weights, member_starts, members, term_starts, terms, tallies, gains.astype(np.int64))


@inlined
def flip(terms: Terms, cell: int, change: int, scratch: Array) -> None:
    """Build a cell (`change` is 1) or take it away (-1), and bring every gain up to date.

    A term matters to a member's gain only while all its other members meet their conditions. So the flip
    changes gains only through terms that fail for at most one other cell. `scratch` has room for each term.
    """
    at, gains, kept = np.uint64, terms.gains, terms.gains[cell]
    for role in range(2):
        failing = change if role else -change
        step, own_part, found = failing * (FAILURE + cell), (FAILURE + cell) * (failing < 0), at(0)
        # Branches would be guessed wrong too often, so this loop only lists the terms that matter.
        for place in range(terms.term_starts[2 * cell + role], terms.term_starts[2 * cell + role + 1]):
            term = terms.terms[place]
            tally = terms.tallies[term]
            terms.tallies[term], scratch[found] = tally + step, term
            found += at(tally - own_part < 2 * FAILURE)
        own_part, holding = (FAILURE + cell) * (failing > 0), at(0)
        for place in range(found):
            term = scratch[place]
            others, weight = terms.tallies[term] - own_part, failing * terms.weights[term]
            culprit = at(others & (FAILURE - 1))
            sign = 1 - 2 * (culprit == terms.members[terms.member_starts[term]])
            gains[culprit] += sign * weight * (others != 0)
            scratch[holding] = term
            holding += at(others == 0)
        for place in range(holding):
            term = scratch[place]
            first, weight = terms.member_starts[term], failing * terms.weights[term]
            gains[terms.members[first]] -= 2 * weight
            for member in range(first, terms.member_starts[term + at(1)]):
                gains[terms.members[member]] += weight
    gains[cell] = kept
