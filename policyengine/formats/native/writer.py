"""Writes any declaration in our own format."""

from collections.abc import Iterable, Iterator
from itertools import count, product
from typing import Any

import yaml

from policyengine.model.diagnostics import InputError, error
from policyengine.model.elements import CHOICES, Broad, Choice, Term
from policyengine.model.policy import Policy, Remark
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import ANYTHING, LINKED, UNREADABLE, VOCABULARY, Axis, Vocabulary, canonical
from policyengine.support.periods import spell_days


def write(policy: Policy, vocabulary: Vocabulary = VOCABULARY) -> str:
    """YAML that stands for the same tuples of unit, purpose, recipient, retention and choice."""
    require_understood(policy)
    return as_yaml(as_fields(policy, vocabulary))


def require_understood(policy: Policy) -> None:
    if not policy.understood:
        fault = error("not-understood", "written out, this declaration would lose its faults", "mend them first")
        raise InputError(fault.at(policy.source))


def as_fields(policy: Policy, vocabulary: Vocabulary = VOCABULARY) -> dict[str, Any]:
    """A policy that was read from prose, or has errors, is marked as not reviewed, and so stays short of `accept`."""
    details = {child.tag: child.children for child in policy.details}
    names = _Names(vocabulary)
    statements = [written for each in policy.statements for written in _statements(each, names)]
    fields = {
        "name": policy.name,
        "device": policy.device,
        "hosts": list(policy.hosts),
        "access": next((kind.tag for kind in details.get("ACCESS", ())), None),
        "disputes": [
            kind for entry in details.get("DISPUTES-GROUP", ()) if (kind := entry.attributes.get("resolution-type"))
        ],
        "terms": names.definitions,
        "statements": statements,
        "remarks": [_remark(remark) for remark in policy.remarks if remark.kind != "unread"],
    }
    review = {"reviewed": False} if policy.origin == "prose" or not policy.understood else {}
    return review | {key: value for key, value in fields.items() if value or key == "statements"}


class _Lines(list[str]):
    """A list that is written with an item on each line."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(_Lines, lambda dumper, lines: dumper.represent_sequence("tag:yaml.org,2002:seq", lines, False))


def as_yaml(fields: dict[str, Any]) -> str:
    return yaml.dump(fields, Dumper=_Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120)


def _remark(remark: Remark) -> dict[str, Any]:
    fields = {"kind": remark.kind, "about": list(remark.about), "link": remark.link, "quote": remark.quote}
    return {key: value for key, value in fields.items() if value}


class _Names:
    """Gives terms their written names, and defines one for each set of broad words that the vocabulary lacks."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._meanings: dict[str, dict[str, Any] | None] = {}
        """None for a name that is used as the vocabulary has it."""

    def of(self, axis: Axis, terms: Iterable[Term]) -> list[str]:
        named: list[str] = []
        covered: dict[Broad, dict[str, None]] = {}
        for term in terms:
            named += (name if self.vocabulary.can_read(axis, name) else UNREADABLE for name in term.named)
            if term.linked:
                named.append(LINKED)
            for broad in term.broad:
                # Broad words have a term for each member, and some of those may have been struck out.
                members = term.names if len(term.said) == 1 else broad.names
                covered.setdefault(broad, {}).update(dict.fromkeys(members))
        return list(dict.fromkeys(named + [self._name(axis, broad, list(left)) for broad, left in covered.items()]))

    def _name(self, axis: Axis, broad: Broad, members: list[str]) -> str:
        vocabulary = self.vocabulary
        is_whole = vocabulary.expand(axis, members) == vocabulary.expand(axis, broad.names)
        covers = list(broad.names) if is_whole else members
        is_plain = len(covers) == 1 and (axis == "recipient" or covers[0] not in vocabulary.terms[axis])
        if is_plain and not self._meanings.setdefault(covers[0], None):
            return covers[0]
        definition = {"words": broad.words, "covers": covers}
        candidates = self._candidates(axis, broad.words)
        return next(name for name in candidates if self._meanings.setdefault(name, definition) == definition)

    @property
    def definitions(self) -> dict[str, dict[str, Any]]:
        return {name: definition for name, definition in self._meanings.items() if definition}

    def _candidates(self, axis: Axis, words: str) -> Iterator[str]:
        """A category's own name comes first, for the same words with a meaning of their own."""
        stem = canonical("".join(letter if letter.isalnum() else " " for letter in words))
        if axis == "data":
            yield from sorted(name for name in self.vocabulary.categories if self.vocabulary.label(name) == words)
        if not self.vocabulary.knows(axis, stem):
            yield stem
        yield from (f"{stem}_{number}" for number in count(2))


def _statements(statement: Statement, names: _Names) -> Iterator[dict[str, Any]]:
    """Our statements have one choice and one retention, so one with several becomes several."""
    quotes = {"quotes": _Lines(statement.quotes)} if statement.quotes else {}
    if not statement.data:
        yield {"data": [], "recipients": ["ours"]} | quotes
        return
    periods = dict.fromkeys(name for term in statement.retention for name in _retention(term))
    data, purposes, recipients = map(_by_choice, (statement.data, statement.purposes, statement.recipients))
    for of_data, of_purposes, of_recipients, kept in product(data, purposes, recipients, periods):
        fields = {
            "data": names.of("data", data[of_data]),
            "purposes": names.of("purpose", purposes[of_purposes]),
            "recipients": names.of("recipient", recipients[of_recipients]),
            "retention": kept,
            "choice": max(of_data, of_purposes, of_recipients, key=CHOICES.index),
        }
        if statement.basis:
            fields["basis"] = list(statement.basis.words)
        unsaid = {"purposes": [ANYTHING], "retention": ANYTHING, "choice": "always"}
        yield {key: value for key, value in fields.items() if value != unsaid.get(key)} | quotes


def _by_choice(terms: Iterable[Term]) -> dict[Choice, list[Term]]:
    grouped: dict[Choice, list[Term]] = {}
    for term in terms:
        grouped.setdefault(term.choice, []).append(term)
    return grouped


def _retention(term: Term) -> tuple[str, ...]:
    if term.days and term.names == (VOCABULARY.retention_of(term.days),):
        return (spell_days(term.days),)
    return tuple(name if VOCABULARY.can_read("retention", name) else UNREADABLE for name in term.names)
