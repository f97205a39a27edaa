"""Learns a network from many people's utilities: the arcs by the K2 score of Cooper and Herskovits, then the tables.

Leaving out the rows with a gap would favour whichever arcs leave out the most. So each gap is filled by draws from
the network learnt so far, and the two steps take turns (stochastic structural EM).
"""

import warnings
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import lgamma

import numpy as np

from policyengine.extras import needs_extra
from policyengine.utility.elimination import MAX_CELLS, Array, fits
from policyengine.utility.network import Network, Variable
from policyengine.utility.samples import ActionSamples

# pgmpy's own modules import the names that it has deprecated.
with needs_extra("learn", "learning a network"), warnings.catch_warnings(action="ignore", category=FutureWarning):
    import pandas as pd
    from pgmpy.base import DAG
    from pgmpy.causal_discovery import HillClimbSearch
    from pgmpy.models import DiscreteBayesianNetwork
    from pgmpy.parameter_estimator import DiscreteBayesianEstimator
    from pgmpy.structure_score import BaseStructureScore
    from scipy.special import gammaln

_SEARCHES = 5
_RESTARTS = 4
_DRAWS = 3
_MARGINAL_STEPS = 50

_CELLS_FOR_FILLING = 100_000
"""The network that fills gaps is solved once for each person."""
_CELLS_LEARNT = MAX_CELLS - 100_000
"""The rest is room for the actions that a catalogue adds."""

Arcs = Sequence[tuple[str, str]]


class _K2(BaseStructureScore):  # type: ignore[misc]
    """pgmpy's own K2 adds log (r - 1)! for each combination of parents that never occurs, which rewards arcs."""

    def __init__(self, data: pd.DataFrame, sizes: Mapping[str, int], copies: int) -> None:
        super().__init__(data, {name: list(range(size)) for name, size in sizes.items()})
        self.sizes = sizes
        self._copies = copies
        self._codes = {name: data[name].to_numpy(int) for name in sizes}
        self._remembered = lru_cache(maxsize=10_000)(self._family_score)

    def local_score(self, variable: str, parents: tuple[str, ...]) -> float:
        return self._remembered(variable, parents)

    def _family_score(self, variable: str, parents: tuple[str, ...]) -> float:
        family, size = (*parents, variable), self.sizes[variable]
        shape = [self.sizes[name] for name in family]
        cells = np.ravel_multi_index([self._codes[name] for name in family], shape)
        counts = np.bincount(cells, minlength=int(np.prod(shape))).reshape(-1, size) / self._copies
        return float(gammaln(counts + 1).sum() + (lgamma(size) - gammaln(counts.sum(1) + size)).sum())


def learn(columns: Mapping[str, ActionSamples], max_parents: int = 2, seed: int = 0) -> Network:
    network = Network({name: Variable(column.outcomes, (), _marginal(column)) for name, column in columns.items()})
    varying = {name: column for name, column in columns.items() if len(column.outcomes) > 1}
    if len(varying) < 2:
        return network
    random = np.random.default_rng(seed)
    sizes = {name: len(column.outcomes) for name, column in varying.items()}
    gaps = any((column.allowed.sum(0) > 1).any() for column in varying.values())
    draws = _DRAWS if gaps else 1
    for _ in range(_SEARCHES if gaps else 1):
        data = _filled(network, varying, draws, random)
        score = _K2(data, sizes, draws)
        arcs = _search(score, max_parents, random)
        network = _fitted(network, _strongest(arcs, score, _CELLS_FOR_FILLING), data, draws)
    return _fitted(network, _strongest(arcs, score, _CELLS_LEARNT), data, draws)


def _marginal(column: ActionSamples) -> Array:
    chances = np.full(len(column.outcomes), 1 / len(column.outcomes))
    known = column.allowed[:, ~column.allowed.all(0)]
    for _ in range(_MARGINAL_STEPS):
        counts = chances * (known @ (1 / (chances @ known))) + 1
        chances = counts / counts.sum()
    return chances


def _filled(
    network: Network, columns: Mapping[str, ActionSamples], draws: int, random: np.random.Generator
) -> pd.DataFrame:
    """Some copies of everyone's outcomes, in each of which those that are not known are drawn given all that is."""
    codes = {name: np.tile(column.allowed.argmax(0), (draws, 1)) for name, column in columns.items()}
    unsure = np.flatnonzero(np.any([column.allowed.sum(0) > 1 for column in columns.values()], axis=0))
    for batch in network.tree.batches(len(unsure)):
        people = unsure[batch]
        solved = network.given({name: it.allowed[:, people] for name, it in columns.items()})
        for copy in range(draws):
            drawn = solved.draw(len(people), random)
            for name, column in codes.items():
                column[copy, people] = drawn[name]
    return pd.DataFrame({name: column.ravel() for name, column in codes.items()})


def _search(score: _K2, max_parents: int, random: np.random.Generator) -> Arcs:
    """Climbs several times, since an arc that points the wrong way early on takes needless ones to make up for it."""

    def climbed(start: DAG | None) -> DAG:
        search = HillClimbSearch(score, start, max_indegree=max_parents, return_type="dag", show_progress=False)
        return search.fit(score.data).causal_graph_

    best = climbed(None)
    for _ in range(_RESTARTS):
        best = max(best, climbed(_equivalent(best, random)), key=score.score)
    return sorted(best.edges())


def _equivalent(graph: DAG, random: np.random.Generator) -> DAG:
    """The same independences with other directions: an arc may turn if its ends have the same other parents."""
    graph = graph.copy()
    for _ in range(3 * graph.number_of_edges()):
        if free := [(a, b) for a, b in sorted(graph.edges()) if set(graph.pred[b]) == {a, *graph.pred[a]}]:
            parent, child = free[random.integers(len(free))]
            graph.remove_edge(parent, child)
            graph.add_edge(child, parent)
    return graph


def _strongest(arcs: Arcs, score: _K2, most_cells: int) -> Arcs:
    """As many of the arcs as can be solved within so many cells, those that add most to the score first."""

    def parents(child: str, among: Arcs) -> tuple[str, ...]:
        return tuple(start for start, end in among if end == child)

    def are_solvable(some: Arcs) -> bool:
        return fits(score.sizes, [(name, *parents(name, some)) for name in score.sizes], most_cells)

    def gain(arc: tuple[str, str]) -> float:
        child, others = arc[1], [other for other in arcs if other != arc]
        return score.local_score(child, parents(child, arcs)) - score.local_score(child, parents(child, others))

    if are_solvable(arcs):
        return arcs
    kept: list[tuple[str, str]] = []
    for arc in sorted(arcs, key=gain, reverse=True):
        if are_solvable([*kept, arc]):
            kept.append(arc)
    return sorted(kept)


def _fitted(network: Network, arcs: Arcs, data: pd.DataFrame, copies: int) -> Network:
    """K2's prior counts each cell once, against one copy of the data."""
    states = {name: list(range(len(network.variables[name].outcomes))) for name in data.columns}
    model = DiscreteBayesianNetwork(arcs)
    model.add_nodes_from(states)
    estimator = DiscreteBayesianEstimator(states, prior_type="dirichlet", pseudo_counts=copies)
    variables = dict(network.variables)
    for cpd in estimator.fit(model, data).parameters_:
        table = np.moveaxis(cpd.values, 0, -1)
        variables[cpd.variable] = Variable(variables[cpd.variable].outcomes, tuple(cpd.variables[1:]), table)
    return Network(variables)
