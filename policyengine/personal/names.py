"""Names that the user typed, checked before they are stored."""

import re
import time
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from policyengine.consequences.catalogue import Catalogue
from policyengine.model.diagnostics import InputError, error, quote, suggest
from policyengine.model.elements import Term
from policyengine.model.policy import Policy
from policyengine.model.vocabulary import ANYTHING, LINKED, Axis, Vocabulary, canonical
from policyengine.profile import Disclosure, Profile
from policyengine.support.periods import days_in


def known_action(catalogue: Catalogue, text: str) -> str:
    return _action_among(catalogue.actions, text, _by_title(catalogue, text) or "`policyengine actions` lists them")


def answered_action(profile: Profile, text: str) -> str:
    """Answers outlive a catalogue, so any action that has one will do, as will a built-in one."""
    built_in = Catalogue.load(None)
    known = {answer.action for answer in profile.snapshot().answers}.union(built_in.actions)
    return _action_among(known, text, _by_title(built_in, text) or "`policyengine profile show` lists your answers")


def _by_title(catalogue: Catalogue, text: str) -> str | None:
    """Reports call an action by its title, so that is what people type."""
    names = {canonical(action.short): name for name, action in catalogue.actions.items()}
    close = get_close_matches(canonical(text)[:80], names, n=1, cutoff=0.8)
    return f"did you mean {names[close[0]]!r}, for {catalogue.actions[names[close[0]]].short}?" if close else None


def _action_among(known: Collection[str], text: str, otherwise: str) -> str:
    if (name := canonical(text)) not in known:
        hint = suggest(name, known, otherwise)
        raise InputError(error("unknown-action", f"unknown action {quote(name)}", hint))
    return name


def known_terms(vocabulary: Vocabulary, axis: Axis, texts: Iterable[str]) -> list[str]:
    names = [name for text in texts for name in map(canonical, re.split("[,;]", text)) if name]
    if faults := [vocabulary.unknown(axis, name) for name in names if not vocabulary.knows(axis, name)]:
        raise InputError(*faults)
    return names


def known_retention(vocabulary: Vocabulary, text: str) -> str | float | None:
    if (days := days_in(text)) is not None:
        return days
    if len(names := known_terms(vocabulary, "retention", [text])) > 1:
        raise InputError(error("bad-value", f"{quote(text)} is more than one retention", "give the longest"))
    return next(iter(names), None)


def disclosures(service: str, policy: Policy, vocabulary: Vocabulary) -> list[Disclosure]:
    """What a service holds once the user has agreed to all of a declaration."""
    if not policy.is_clear(vocabulary):
        message = "the declaration is not understood, so it does not say what was disclosed"
        raise InputError(error("not-understood", message, "name the units instead").at(policy.source))

    def names(terms: Iterable[Term]) -> list[str]:
        found = (name if vocabulary.knows(term.axis, name) else ANYTHING for term in terms for name in term.names)
        return sorted(set(found))

    def joined(terms: Iterable[Term]) -> str:
        return "" if ANYTHING in (found := names(terms)) else " ".join(found)

    now = time.time()
    return [
        Disclosure(service, unit, joined(it.purposes), joined(it.recipients), kept.removeprefix(ANYTHING), now)
        for it in policy.statements
        for unit in [*names(it.data), *([LINKED] if any(term.linked for term in it.data) else [])]
        for kept in names(it.retention)
    ]
