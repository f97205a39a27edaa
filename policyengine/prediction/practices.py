"""From what a service proposes, in the vocabulary's names, to the flows of a survey that it may amount to."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from policyengine.model.diagnostics import InputError, error, quote, suggest
from policyengine.model.elements import Term
from policyengine.model.policy import Policy
from policyengine.model.vocabulary import ANYTHING, VOCABULARY, Axis, canonical
from policyengine.prediction.rows import Flow, Layout, level_name
from policyengine.prediction.smart_home import ALSO

MOST_FLOWS = 200_000
AXES: Mapping[str, Axis] = {"data": "data", "purpose": "purpose"}
"""The factors whose levels are names in the vocabulary."""


class ProposedUse(NamedTuple):
    """One use of data. Where it is vague, or says nothing, it may be any of several flows."""

    terms: Mapping[str, str]
    flows: list[Flow]
    unasked: tuple[str, ...] = ()
    """Its terms that the survey has no level for. They may be like any."""
    shared: bool = False
    """Whether others than the maker get the data. The survey asks for permission for the maker only."""
    is_covered: bool = True
    """The survey asked about its data and its purpose. Otherwise its flows only stand in for it."""


def names_for(level: str) -> list[str]:
    """The names in the vocabulary that a level stands for."""
    return [level, *ALSO.get(level, ())]


def level_for(layout: Layout, factor: str, name: str) -> str | None:
    """The level of this name or, failing that, the only one that stands for all of it."""
    levels, axis = layout.factors[factor], AXES.get(factor)
    if name in levels:
        return name
    if not axis or not VOCABULARY.knows(axis, name):
        return None
    meant, known = VOCABULARY.expand(axis, [name]), (level for level in levels if VOCABULARY.knows(axis, level))
    wider = [level for level in known if meant <= VOCABULARY.expand(axis, names_for(level))]
    return wider[0] if len(wider) == 1 else None


def every_flow(choices: Iterable[Sequence[str]]) -> list[Flow]:
    if prod(map(len, choices := list(choices))) > MOST_FLOWS:
        message = f"that may be any of more than {MOST_FLOWS:,} flows"
        raise InputError(error("too-vague", message, "give a value for more of the factors"))
    return list(product(*choices))


def _levels_under(layout: Layout, factor: str, names: Sequence[str]) -> list[str]:
    levels, axis = layout.factors[factor], AXES.get(factor)
    if ANYTHING in names:
        return list(levels)
    if all(name in levels for name in names):
        return list(names)
    if not axis or not all(VOCABULARY.knows(axis, name) for name in names):
        return []
    meant = VOCABULARY.expand(axis, names)
    known = [level for level in levels if VOCABULARY.knows(axis, level)]
    return [level for level in known if meant & VOCABULARY.expand(axis, names_for(level))]


def _practice(layout: Layout, terms: Mapping[str, tuple[str, Sequence[str]]], shared: bool = False) -> ProposedUse:
    """`terms` gives a factor's name for the user, and the names that it may be."""
    labels, choices, unasked, is_covered = {}, [], [], True
    for factor, levels in layout.factors.items():
        labels[factor], names = terms.get(factor, (ANYTHING, [ANYTHING]))
        if not (found := _levels_under(layout, factor, names)):
            unasked.append(labels[factor])
        if factor in AXES and factor in terms and (not found or ANYTHING in names):
            is_covered = False
        choices.append(found or levels)
    return ProposedUse(labels, every_flow(choices), tuple(unasked), shared, is_covered)


def proposed(layout: Layout, values: Mapping[str, str]) -> ProposedUse:
    """A practice from a value for some of the factors."""
    terms = {}
    for factor, value in values.items():
        if (factor := canonical(factor)) not in layout.factors:
            message = f"the model has no factor {quote(factor)}"
            raise InputError(error("unknown-factor", message, suggest(factor, layout.factors)))
        name, axis = level_name(value), AXES.get(factor)
        if name not in (ANYTHING, *layout.factors[factor]) and not (axis and VOCABULARY.knows(axis, name)):
            message = f"the model has no {factor} {quote(value)}"
            raise InputError(error("unknown-level", message, suggest(name, layout.factors[factor])))
        terms[factor] = (name, [name])
    return _practice(layout, terms)


def require_vocabulary(layout: Layout) -> None:
    if not all(any(VOCABULARY.knows(AXES[factor], x) for x in layout.factors.get(factor, ())) for factor in AXES):
        message = "the model's flows cannot be matched with declarations"
        hint = "train it with the factors `data` and `purpose`, whose values `policyengine vocabulary` lists"
        raise InputError(error("other-survey", message, hint))


def declared(layout: Layout, policy: Policy) -> list[ProposedUse]:
    """Each datum for each purpose of a declaration. One that is not understood may do anything."""
    require_vocabulary(layout)
    device = policy.device or ANYTHING
    uses: dict[tuple[str, str], bool] = {} if policy.understood else {(ANYTHING, ANYTHING): True}
    meanings: dict[str, list[str]] = {ANYTHING: [ANYTHING]}

    def label(term: Term) -> str:
        name = term.declared or "/".join(term.names)
        meanings[name] = list(dict.fromkeys([*meanings.get(name, ()), *term.names]))
        return name

    for statement in policy.statements:
        shared = any(name != "ours" for term in statement.recipients for name in term.names)
        for use in product(map(label, statement.data), map(label, statement.purposes)):
            uses[use] = uses.get(use, False) or shared
    return [
        _practice(
            layout,
            {"data": (data, meanings[data]), "purpose": (use, meanings[use]), "device": (device, [device])},
            shared,
        )
        for (data, use), shared in uses.items()
    ]
