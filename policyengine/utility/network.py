"""A Bayesian network over the user's utilities."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from policyengine.utility.elimination import Array, EliminationTree, Factor, SolvedTree

LOWEST_UTILITY = -10_000
"""A utility is 1 less a loss, and the loss of a grave harm is far above 1."""


class Variable(NamedTuple):
    """An action's possible utilities. `table` has an axis for each parent, then one for the outcomes."""

    outcomes: Array
    parents: tuple[str, ...]
    table: Array


class Network:
    """Variables by action. Solving it raises `TooDenseError` if that would take too much memory."""

    def __init__(self, variables: Mapping[str, Variable]) -> None:
        self.variables = variables

    @cached_property
    def tree(self) -> EliminationTree:
        sizes = {name: len(variable.outcomes) for name, variable in self.variables.items()}
        # A constant tells nothing of the others, so it need not tie them together.
        factors = [
            Factor(tuple(each for each in (*variable.parents, name) if sizes[each] > 1), variable.table.squeeze())
            for name, variable in self.variables.items()
            if sizes[name] > 1
        ]
        return EliminationTree(sizes, factors)

    def given(self, evidence: Mapping[str, Array]) -> SolvedTree:
        """The evidence on a variable weighs its outcomes: a row for each, and a column for each case to solve."""
        return SolvedTree(self.tree, evidence)

    @cached_property
    def _marginals(self) -> Mapping[str, Array]:
        return self.given({}).marginals

    def expected_utilities(self) -> dict[str, float]:
        marginals = self._marginals
        return {name: float(variable.outcomes @ marginals[name][:, 0]) for name, variable in self.variables.items()}

    def arcs(self) -> list[tuple[str, str]]:
        return [(parent, name) for name, variable in self.variables.items() for parent in variable.parents]

    def with_apart(self, names: Collection[str]) -> "Network":
        """The same, except that these tell nothing of the rest. A hidden variable takes the place of each."""
        if not names:
            return self
        hidden = {name: f"{name} in general" for name in names}
        variables = {}
        for name, variable in self.variables.items():
            linked = variable._replace(parents=tuple(hidden.get(parent, parent) for parent in variable.parents))
            if name in hidden:
                variables[name] = Variable(variable.outcomes, (), self._marginals[name][:, 0])
                variables[hidden[name]] = linked._replace(outcomes=np.ones_like(variable.outcomes))
            else:
                variables[name] = linked
        return Network(variables)

    def without_arcs(self) -> "Network":
        """The same distribution for each action, with none depending on another."""
        marginals = self._marginals
        return Network({name: Variable(it.outcomes, (), marginals[name][:, 0]) for name, it in self.variables.items()})
