"""Runs many tests on one element at once, by look-up rather than one by one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeVar

from policyengine.model.base_schema import ancestry
from policyengine.model.elements import Element, Term
from policyengine.model.vocabulary import ANYTHING, LINKED, Vocabulary
from policyengine.preferences.matching.core import Chosen, Exceeds, MayBe, Ref, Test, Value, minutes
from policyengine.preferences.matching.wildcards import Wildcards
from policyengine.support.bits import at_positions

Key = TypeVar("Key")


def ref_ancestry(ref: str) -> list[str]:
    """A full `schema#dotted.name` and its parents."""
    schema, _, path = ref.rpartition("#")
    return [f"{schema}#{name}" for name in ancestry(path)]


def wanted_terms(test: MayBe, vocabulary: Vocabulary) -> frozenset[str]:
    named = vocabulary.sought(test.axis, test.names)
    return vocabulary.expand(test.axis, [ANYTHING]) - named if test.outside else named


def readable_terms(term: Term, vocabulary: Vocabulary) -> frozenset[str]:
    """What a term may be, going by those of its names that can be read."""
    return vocabulary.expand(term.axis, [name for name in term.names if vocabulary.can_read(term.axis, name)])


def _masks(places: Mapping[Key, Sequence[int]]) -> dict[Key, int]:
    return {key: at_positions(its_places) for key, its_places in places.items()}


class ElementTests:
    """Given the positions of some bits for each test, gives the bits of all the tests that an element passes."""

    def __init__(self, places: Mapping[Test, Sequence[int]], vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        refs: dict[str, list[int]] = defaultdict(list)
        refs_below: dict[str, list[int]] = defaultdict(list)
        terms: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        unreadable: dict[str, list[int]] = defaultdict(list)
        choices: dict[str, list[int]] = defaultdict(list)
        limits: dict[int, list[int]] = defaultdict(list)
        linked: list[int] = []
        patterns: dict[str, dict[str, Sequence[int]]] = defaultdict(dict)
        for test, its_places in places.items():
            match test:
                case Value(key, pattern):
                    patterns[key][pattern] = its_places
                case Ref(ref):
                    refs[ref] += its_places
                    for parent in ref_ancestry(ref):
                        refs_below[parent] += its_places
                case MayBe(axis):
                    wanted = wanted_terms(test, vocabulary)
                    for term in wanted:
                        terms[axis][term] += its_places
                    if LINKED in wanted and not test.outside:
                        linked += its_places
                    if wanted and not test.readable:
                        unreadable[axis] += its_places
                case Chosen():
                    for choice in test.choices:
                        choices[choice] += its_places
                case Exceeds(limit):
                    limits[limit] += its_places
        self._ref_at, self._ref_below = _masks(refs), _masks(refs_below)
        self._terms = {(axis, term): mask for axis in terms for term, mask in _masks(terms[axis]).items()}
        self._unreadable, self._choices, self._limits = _masks(unreadable), _masks(choices), _masks(limits)
        self._linked = at_positions(linked)
        self._values = [(key, Wildcards(by_pattern)) for key, by_pattern in patterns.items()]

    def passed_by(self, element: Element) -> int:
        bits = 0
        attributes = element.attributes
        for key, wildcards in self._values:
            if key in attributes:
                bits |= wildcards.matching(attributes[key])
        if self._ref_at and "ref" in attributes:
            bits |= self._ref_below.get(attributes["ref"], 0)
            for parent in ref_ancestry(attributes["ref"]):
                bits |= self._ref_at.get(parent, 0)
        if type(element) is Term:
            bits |= self._choices.get(element.choice, 0)
            if element.linked:
                bits |= self._linked
            if self._terms:
                for term in readable_terms(element, self._vocabulary):
                    bits |= self._terms.get((element.axis, term), 0)
                if element.clarity(self._vocabulary) == "unreadable":
                    bits |= self._unreadable.get(element.axis, 0)
            if element.axis == "retention":
                for limit, mask in self._limits.items():
                    if element.days is None or minutes(element.days) > limit:
                        bits |= mask
        return bits
