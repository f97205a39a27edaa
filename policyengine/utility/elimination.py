"""Exact inference on an elimination tree: two sweeps answer a query for every variable at once.

Each variable has a bucket, whose scope is that variable and then those that outlive it, in order of elimination.
An array over a scope therefore lines up with its parent's by a mere reshape. The last axis of each array runs
over cases: several sets of evidence are solved together.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

MAX_CELLS = 2_000_000
"""In all the buckets together."""


class TooDenseError(ValueError):
    """Its argument is the variable at which the limit was passed."""


class Factor(NamedTuple):
    """A table of numbers, with an axis for each named variable."""

    names: tuple[str, ...]
    values: Array


@dataclass
class _Bucket:
    scope: tuple[str, ...]
    potential: Array
    children: list[str] = field(default_factory=list)
    shape_in_parent: tuple[int, ...] = ()
    parent_only_axes: tuple[int, ...] = ()

    def spread(self, values: Array) -> Array:
        """Values with a row for each outcome of the bucket's own variable, lined up with its scope."""
        return values.reshape(len(values), *[1] * (len(self.scope) - 1), *values.shape[1:])

    def own(self, values: Array) -> Array:
        """Values over the scope, summed down to the bucket's own variable."""
        return values.sum(tuple(range(1, len(self.scope)))) if len(self.scope) > 1 else values

    def lifted(self, values: Array) -> Array:
        """Values over the rest of the scope, lined up with the parent's."""
        return values.reshape(self.shape_in_parent + values.shape[len(self.scope) - 1 :])


class EliminationTree:
    """The buckets of some factors. Raises `TooDenseError` if they would pass `MAX_CELLS`."""

    def __init__(self, sizes: Mapping[str, int], factors: Sequence[Factor]) -> None:
        neighbours = _eliminate(sizes, [factor.names for factor in factors], MAX_CELLS)
        rank = {name: number for number, name in enumerate(neighbours)}.__getitem__
        self.buckets: dict[str, _Bucket] = {}
        """Children before their parents."""
        for name, others in neighbours.items():
            scope = (name, *sorted(others, key=rank))
            self.buckets[name] = _Bucket(scope, np.ones([*(sizes[each] for each in scope), 1]))
        for names, values in factors:
            bucket = self.buckets[min(names, key=rank)]
            shape = [sizes[each] if each in names else 1 for each in bucket.scope]
            bucket.potential *= values.transpose(np.argsort(list(map(rank, names)))).reshape(*shape, 1)
        for name, bucket in self.buckets.items():
            if rest := bucket.scope[1:]:
                parent = self.buckets[rest[0]]
                parent.children.append(name)
                bucket.shape_in_parent = tuple(sizes[each] if each in rest else 1 for each in parent.scope)
                bucket.parent_only_axes = tuple(axis for axis, each in enumerate(parent.scope) if each not in rest)
        self.cells = sum(bucket.potential.size for bucket in self.buckets.values())

    def batches(self, count: int, cases: int = 1) -> list[slice]:
        """Parts of `count` columns, each small enough to be solved at once for so many cases."""
        step = max(1, MAX_CELLS // (self.cells * cases))
        return [slice(start, start + step) for start in range(0, count, step)]


def fits(sizes: Mapping[str, int], scopes: Sequence[Sequence[str]], most_cells: int) -> bool:
    """Whether the tree of factors over these scopes would have no more than so many cells."""
    try:
        _eliminate(sizes, scopes, most_cells)
    except TooDenseError:
        return False
    return True


def _eliminate(sizes: Mapping[str, int], scopes: Sequence[Sequence[str]], most_cells: int) -> dict[str, set[str]]:
    """The variables, smallest table first, each with the neighbours that it has when its turn comes."""
    graph: dict[str, set[str]] = {name: set() for name in sizes}
    for scope in scopes:
        for name in scope:
            graph[name] |= set(scope) - {name}

    def cells(name: str) -> int:
        return sizes[name] * prod(sizes[other] for other in graph[name])

    left = {name: cells(name) for name in graph}
    order, total = {}, 0
    while left:
        name = min(left, key=left.__getitem__)
        total += left.pop(name)
        if total > most_cells:
            raise TooDenseError(name)
        order[name] = graph[name]
        for other in graph[name]:
            graph[other] = (graph[other] | graph[name]) - {name, other}
            left[other] = cells(other)
    return order


class SolvedTree:
    """A tree under some evidence. Where that is impossible, the probabilities that it bears on are all 0."""

    def __init__(self, tree: EliminationTree, evidence: Mapping[str, Array]) -> None:
        self._tree = tree
        self._conditionals: dict[str, Array] = {}
        """The probability of a variable, given the rest of its scope and the evidence."""
        messages: dict[str, Array] = {}
        for name, bucket in tree.buckets.items():
            joint = bucket.potential * bucket.spread(evidence[name]) if name in evidence else bucket.potential
            for child in bucket.children:
                joint = joint * messages.pop(child)
            total = joint.sum(0)
            self._conditionals[name] = _divided(joint, total)
            if len(bucket.scope) > 1:
                # Rescaled, or much evidence would underflow and pass for impossible.
                messages[name] = bucket.lifted(_divided(total, total.reshape(-1, total.shape[-1]).max(0)))

    @cached_property
    def _scopes(self) -> dict[str, tuple[Array, Array]]:
        """The probabilities over each scope, without its first variable and with it."""
        buckets, found = self._tree.buckets, {}
        above: dict[str, Array] = {}
        for name, bucket in reversed(buckets.items()):
            rest = above.pop(name, np.ones(1))
            joint = self._conditionals[name] * rest
            found[name] = rest, joint
            above.update((child, joint.sum(buckets[child].parent_only_axes)) for child in bucket.children)
        return found

    @cached_property
    def marginals(self) -> dict[str, Array]:
        """For each variable, a probability by outcome and case."""
        return {name: bucket.own(self._scopes[name][1]) for name, bucket in self._tree.buckets.items()}

    def moments(self, terms: Mapping[str, Array]) -> dict[str, Array]:
        """For each variable X and outcome x, E[f; X = x], by outcome, function and case.

        Each function f is a sum with a term for each variable. A term has a row for each outcome, and a column
        for each function.
        """
        count = next(iter(terms.values())).shape[1]
        cases = max(conditional.shape[-1] for conditional in self._conditionals.values())
        parts = [
            self._moments({name: term[:, batch, None] for name, term in terms.items()})
            for batch in self._tree.batches(count, cases)
        ]
        if len(parts) == 1:
            return parts[0]
        return {name: np.hstack([part[name] for part in parts]) for name in parts[0]}

    def _moments(self, terms: Mapping[str, Array]) -> dict[str, Array]:
        buckets = self._tree.buckets
        inside: dict[str, Array] = {}  # The expected terms of a bucket's subtree, given its scope.
        passed: dict[str, Array] = {}  # The same, given the rest of its scope.
        for name, bucket in buckets.items():
            inside[name] = sum(
                (buckets[child].lifted(passed[child]) for child in bucket.children), bucket.spread(terms[name])
            )
            passed[name] = (self._conditionals[name][..., None, :] * inside[name]).sum(0)
        roots = [name for name, bucket in buckets.items() if len(bucket.scope) == 1]
        above = dict.fromkeys(roots, sum((passed[root] for root in roots), np.zeros(1)))
        found = {}
        for name, bucket in reversed(buckets.items()):
            rest = self._scopes[name][0][..., None, :]
            outside = above.pop(name) - rest * passed.pop(name)
            weighted = self._conditionals[name][..., None, :] * (outside + rest * inside.pop(name))
            above.update((child, weighted.sum(buckets[child].parent_only_axes)) for child in bucket.children)
            found[name] = bucket.own(weighted)
        return found

    def draw(self, count: int, random: np.random.Generator) -> dict[str, NDArray[np.intp]]:
        """The number of an outcome for each variable, drawn `count` times: once for each case, if there are many."""
        drawn: dict[str, NDArray[np.intp]] = {}
        for name, bucket in reversed(self._tree.buckets.items()):
            conditional = np.moveaxis(self._conditionals[name], 0, -1)
            case = np.arange(count) % conditional.shape[-2]
            running = conditional[(*(drawn[other] for other in bucket.scope[1:]), case)].cumsum(1)
            drawn[name] = (running < random.random((count, 1)) * running[:, -1:]).sum(1)
        return drawn


def _divided(values: Array, totals: Array) -> Array:
    return values / np.where(totals > 0, totals, 1)
