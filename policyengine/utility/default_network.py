"""The network that `rules/utilities.toml` describes."""

from collections.abc import Collection, Mapping

import numpy as np

from policyengine.model.knowledge import table
from policyengine.support.frozen import FrozenMap
from policyengine.utility.defaults import Levels, entry_for
from policyengine.utility.network import Variable

WARINESS = "general wariness"
"""The one variable that is no action. No action's name holds a space."""


def default_variables(names: Collection[str], losses: Mapping[str, float] = FrozenMap()) -> dict[str, Variable]:
    """A variable for each of these actions, with the arcs that run between them.

    A row mixes copying a parent's level with drawing any level. Both are uniform when the parents are, so every
    marginal is uniform, and every mean is the one in `losses`, or else the loss that the file states.
    """
    people = table("utilities")["people"]
    count = people["levels"]
    variables = {}
    for name in names:
        if not (levels := Levels.of(name, losses.get(name))).highest:
            variables[name] = Variable(np.ones(1), (), np.ones(1))
            continue
        # Nothing is known of how an action of the user's own goes with the others.
        parents = {WARINESS: people["wariness"]} if name in table("utilities")["actions"] else {}
        if (followed := entry_for(name).get("follows", "")) in names:
            parents = {followed: people["follows"], **parents}
        rows = np.full([count] * (len(parents) + 1), (1.0 - sum(parents.values())) / count)
        for axis, chance in enumerate(parents.values()):
            others = [other for other in range(len(parents)) if other != axis]
            rows += chance * np.expand_dims(np.eye(count), others)
        outcomes = np.array([1 - levels.loss_at(place) for place in range(count)])
        variables[name] = Variable(outcomes, tuple(parents), rows)
    if any(variable.parents for variable in variables.values()):
        variables[WARINESS] = Variable(np.ones(count), (), np.full(count, 1 / count))
    return variables
