"""Not minding one harm must not unblock the others, so it takes several such answers to lower losses in general."""

from collections.abc import Mapping

from policyengine.model.knowledge import table
from policyengine.utility.answers import Bounds
from policyengine.utility.defaults import kind_of_harm
from policyengine.utility.elimination import Array
from policyengine.utility.network import Network


def kept_to_themselves(network: Network, bounds: Mapping[str, Bounds]) -> list[str]:
    """Of these answered actions of the default network, those whose answers may not move any other loss."""
    # That network's levels are equally likely, so their plain mean is the average person's utility.
    outcomes = {name: network.variables[name].outcomes for name in bounds}
    not_minded = [name for name in bounds if bounds[name].low >= outcomes[name].mean()]
    if len(set(map(kind_of_harm, not_minded)) - {None}) >= table("utilities")["people"]["breadth"]:
        return []
    return [name for name in bounds if _is_milder_than_usual(outcomes[name], bounds[name])]


def _is_milder_than_usual(outcomes: Array, bounds: Bounds) -> bool:
    allowed = outcomes[(outcomes >= bounds.low) & (outcomes <= bounds.high)]
    return bool((allowed.mean() if allowed.size else bounds.low) > outcomes.mean())
