"""The units, purposes, recipients and retention terms that every format maps onto."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from policyengine.model.diagnostics import Diagnostic, error, quote, suggest
from policyengine.model.knowledge import table

Axis = Literal["data", "purpose", "recipient", "retention"]
AXES: tuple[Axis, ...] = ("data", "purpose", "recipient", "retention")
NOUNS: Mapping[Axis, str] = {
    "data": "unit",
    "purpose": "purpose",
    "recipient": "recipient",
    "retention": "retention",
}

ANYTHING = "*"
"""What is not stated: it may be any term of its axis."""

UNREADABLE = "?"
"""What is blank, or not in a format's list. Any other name that the vocabulary lacks counts the same."""

LINKED = "linked_to_you"
"""The unit that comes with every datum that is declared as tied to who the user is."""

_OTHER_KIND: Mapping[Axis, tuple[str]] = {"data": ("other_data",), "purpose": ("other_purpose",)}


def canonical(name: str) -> str:
    """A name as the vocabulary spells it: `Pseudo-Analysis` is `pseudo_analysis`."""
    return "_".join(name.lower().replace("-", " ").split())


class Vocabulary:
    """The built-in terms, and any units that an actions file adds.

    `inferred_from` pairs each unit that is only ever inferred with each name that gives it alone. A declaration of
    `whereabouts` may mean `precise_location`, but a rule about `whereabouts` does not look for that.
    """

    def __init__(self, extra_units: Iterable[str] = (), inferred_from: Iterable[tuple[str, str]] = ()) -> None:
        built_in = table("vocabulary")
        self.extra_units = tuple(unit for unit in extra_units if unit not in built_in["data"])
        self.terms: dict[Axis, dict[str, dict[str, Any]]] = {axis: dict(built_in[axis]) for axis in AXES}
        self.terms["data"].update((unit, {}) for unit in self.extra_units)
        self.categories = frozenset(filter(None, (unit.get("category") for unit in built_in["data"].values())))
        self._labels: Mapping[str, str] = built_in["labels"]
        self._under = {axis: self._hierarchy(axis, built_in["groups"][axis]) for axis in AXES}
        self._inferred_from = tuple(inferred_from)
        self._meanings: dict[Axis, dict[str, frozenset[str]]] = {
            **self._under,
            "data": self._with_sources(self._under["data"]),
        }
        self._everything = {axis: frozenset(self.terms[axis]) for axis in AXES}
        self._kinds = {
            axis: [(name, entry["kind_of"]) for name, entry in self.terms[axis].items() if "kind_of" in entry]
            for axis in AXES
        }

    def _hierarchy(self, axis: Axis, groups: Mapping[str, Any]) -> dict[str, frozenset[str]]:
        under: dict[str, set[str]] = {}
        for name, entry in self.terms[axis].items():
            for wider in filter(None, (name, entry.get("within"), entry.get("category"))):
                under.setdefault(wider, set()).add(name)
        for group, members in groups.items():
            included, excluded = (members["of"], members["except"]) if isinstance(members, dict) else (members, ())
            under[group] = under.get(group, set()).union(*(under[member] for member in included)) - set(excluded)
        return {name: frozenset(terms) for name, terms in under.items()}

    def _with_sources(self, under: Mapping[str, frozenset[str]]) -> dict[str, frozenset[str]]:
        meanings = dict(under)
        # A source may be inferred in turn.
        while lacking := [(unit, name) for unit, name in self._inferred_from if not meanings[name] <= meanings[unit]]:
            for unit, name in lacking:
                meanings[unit] |= meanings[name]
        return meanings

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.extra_units, self._inferred_from)

    def names(self, axis: Axis) -> Iterable[str]:
        """Every term, category and group of an axis."""
        return self._under[axis].keys()

    def knows(self, axis: Axis, name: str) -> bool:
        return name in self._under[axis]

    def can_read(self, axis: Axis, name: str) -> bool:
        return name == ANYTHING or name in self._under[axis]

    def expand(self, axis: Axis, names: Iterable[str]) -> frozenset[str]:
        """All the terms that a declaration of these names may stand for. Nothing is ruled out by an unreadable one."""
        meanings, everything = self._meanings[axis], self._everything[axis]
        parts = [meanings.get(name, everything) for name in names]
        return parts[0] if len(parts) == 1 else frozenset().union(*parts)

    def sought(self, axis: Axis, names: Iterable[str]) -> frozenset[str]:
        """All the terms that a rule or clause about these names looks for."""
        found = frozenset[str]().union(*(self._under[axis].get(name, self._everything[axis]) for name in names))
        return found.union(name for name, wider in self._kinds[axis] if wider in found)

    def weighed(self, axis: Axis, names: Iterable[str]) -> frozenset[str]:
        """As `expand`, but what is unreadable counts as being of some other kind, so that nothing is alleged."""
        names = list(names)
        readable = [name for name in names if self.can_read(axis, name)]
        found = self.expand(axis, readable)
        return found if len(readable) == len(names) else found.union(_OTHER_KIND.get(axis, ()))

    def members(self, axis: Axis, name: str) -> list[str]:
        """The widest terms that a group stands for, or else the name itself."""
        terms = self.terms[axis]
        if name in terms or not self.knows(axis, name):
            return [name]
        under = self._under[axis][name]
        return [term for term, entry in terms.items() if term in under and entry.get("within") not in under]

    def label(self, name: str) -> str:
        """A term in plain words. No name is on two axes, so none needs to be given."""
        for terms in self.terms.values():
            if label := terms.get(name, {}).get("label"):
                return str(label)
        return self._labels.get(name) or name.replace("_", " ")

    def retention_of(self, days: float) -> str:
        limits = self.terms["retention"].items()
        return next((name for name, entry in limits if days <= entry.get("up_to_days", -1)), "indefinitely")

    def unknown(self, axis: Axis, name: str) -> Diagnostic:
        """The error for a name that is not on this axis, with a suggestion."""
        listing = "`policyengine vocabulary` lists the names"
        if axis == "data":
            listing += "; an actions file declares a new one with `unit NAME.`"
        hint = suggest(name, self.names(axis), listing)
        return error(f"unknown-{NOUNS[axis]}", f"unknown {NOUNS[axis]} {quote(name)}", hint)._replace(subject=name)


VOCABULARY = Vocabulary()
