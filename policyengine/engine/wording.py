"""A decision's parts in words that need no technical knowledge. Every interface shows the same ones."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath

from policyengine.engine.parts import BroadWords, CitedStatement, Completion, ProfileEffect, Risk, Struck, Violation
from policyengine.model.diagnostics import Diagnostic
from policyengine.model.elements import Broad, Name, Term
from policyengine.model.rules import Verdict
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import NOUNS, UNREADABLE, VOCABULARY, Axis
from policyengine.support.periods import about_days
from policyengine.support.text import listing

WEIGHED: Mapping[Verdict, str] = {
    "accept": "It is worth it, even if you agree to everything optional.",
    "limit": "It is worth it only if you decline some of what is optional.",
    "block": "It is not worth it, even if you decline everything optional.",
}
WEIGHED_WITH_NO_CHOICE: Mapping[Verdict, str] = {
    "accept": "It is worth it.",
    "block": "It is not worth it, and nothing optional was found in it.",
}
NO_CHOICE_FOUND = "No way to opt out was found."
CHOICES_IN_DOUBT = "The ways to opt out that were found may not be enough, or hold for everyone."

_LINKS: Mapping[Axis, str] = {"purpose": "for ", "recipient": "to ", "retention": ""}
_TELLS_ITS_OWN_DOUBT = r"\b(?:that|which|whatever) (?:it|the table) "
"""As in "purposes that it does not state"."""
_MOST_CAUSES = 4
_IDENTIFYING = frozenset(map(VOCABULARY.label, VOCABULARY.expand("data", ["contact_details", "identifier"])))
_STRUCK: Mapping[Axis, str] = {"data": "collecting {}", "purpose": "{}", "recipient": "sharing with {}"}


def labels(names: Iterable[str], most: int = 6) -> str:
    return listing(map(VOCABULARY.label, names), most)


def left_open(broad: Iterable[BroadWords]) -> str:
    """What a doubt turns on. Broad words are ours, and so are not put in quotation marks."""
    unclear, unknown = [], []
    for axis, words in broad:
        if axis == "retention":
            unknown.append("how long it keeps data")
        elif re.search(_TELLS_ITS_OWN_DOUBT, words):
            unknown.append(words)
        else:
            unclear.append(words)
    meaning = [f"what it means by {listing(unclear, 3)}"] if unclear else []
    return "that depends on " + ", and on ".join(dict.fromkeys([*meaning, *unknown]))


def unreadable(axis: Axis) -> str:
    """Data counts as unreadable where a statement names none, too."""
    return "data that it does not name clearly" if axis == "data" else f"a {NOUNS[axis]} that cannot be read"


def scope(covered: str) -> str:
    return f"This is a verdict only on {covered}, and not on the company, which may do more."


def placed(fault: Diagnostic) -> str:
    return f"{fault.message} (line {fault.line})" if fault.line else fault.message


def placed_in_file(fault: Diagnostic) -> str:
    if not (fault.source and fault.line):
        return fault.message
    return f"{fault.message} ({'/'.join(PurePath(fault.source).parts[-2:])}:{fault.line})"


def chance(probability: float) -> str:
    return f"{probability:.0%}" if probability >= 0.0095 else "<1%"


def likelihood(risk: Risk) -> str:
    if risk.sure:
        return f"{chance(risk.probability)} likely"
    return f"up to {max(risk.probability, 0.01):.0%} likely, depending on what it means"


def cause(risk: Risk) -> str:
    """What enables an action."""

    def words(axis: Axis, names: Iterable[str]) -> list[str]:
        return [*map(VOCABULARY.label, names), *(broad.words for broad in risk.broad if broad.axis == axis)]

    declared = words("data", risk.because)
    if len(declared) > _MOST_CAUSES:
        # Many data tell who the user is. The one that the harm turns on must not be cut off in their favour.
        declared.sort(key=lambda label: label in _IDENTIFYING)
    data = listing(declared, _MOST_CAUSES)
    parts = [f"from {data}, linked to you" if risk.linked else f"from {data}"]
    for axis, link in _LINKS.items():
        if axis == "retention" and risk.days:
            parts.append(f"kept for up to {about_days(risk.days)}")
        elif uses := words(axis, (use for use in risk.uses if VOCABULARY.knows(axis, use) or use == f"any_{axis}")):
            parts.append(link + listing(uses, 2))
    if risk.after:
        parts.append(f"after {listing(risk.after, 3)}")
    if risk.misuse:
        parts.append("only if misused or leaked")
    return "; ".join(parts)


def struck(item: Struck) -> str:
    return _STRUCK[item.axis].format(item.words)


def all_struck(items: Iterable[Struck]) -> list[str]:
    """A phrase for each axis. Purposes come first, since after "collecting" one would be read as data."""
    words: dict[Axis, list[str]] = {"purpose": [], "data": [], "recipient": []}
    for item in items:
        words[item.axis].append(item.words)
    return [_STRUCK[axis].format(listing(each)) for axis, each in words.items() if each]


def change(items: Sequence[Struck], entailed: Sequence[Struck]) -> str:
    """What follows "without"."""
    without = ", and without ".join(all_struck(items))
    if not entailed:
        return without
    purposes = [item.words for item in items if item.axis == "purpose"]
    them = listing(purposes) if len(purposes) < len(items) else "that" if len(purposes) == 1 else "those"
    return f"{without}, if all that it does for {them} stopped too: {', and '.join(all_struck(entailed))}"


def to_decline(term: Term, name: str) -> str:
    """One name of an optional term, as the declaration has it."""
    said = next((broad for broad in term.broad if name not in term.named), name)
    return struck(Struck(term.axis, in_words(term.axis, said), ()))


def completion(found: Completion) -> str:
    label = VOCABULARY.label(found.unit)
    return f"{label[:1].upper()}{label[1:]}: with what it has, that risks {found.title}."


def in_words(axis: Axis, said: Name) -> str:
    if isinstance(said, Broad):
        return said.words
    if said == UNREADABLE:
        return unreadable(axis)
    return VOCABULARY.label(said)


def _terms(terms: Iterable[Term]) -> Iterable[str]:
    for term in terms:
        note = "" if term.choice == "always" or term.axis == "data" else f" ({term.choice})"
        if term.days:
            yield f"kept for {about_days(term.days)}"
        else:
            yield from (in_words(term.axis, said) + note for said in term.said)


def summary(statement: Statement) -> str:
    """What a statement declares."""
    if not statement.data:
        return "collects nothing"
    uses = zip(_LINKS.values(), (statement.purposes, statement.recipients, statement.retention), strict=True)
    parts = [listing(_terms(statement.data)), *(link + listing(_terms(terms), 4) for link, terms in uses)]
    if statement.basis:
        parts.append("legal basis: " + ", ".join(statement.basis.words).replace("_", " "))
    return "; ".join(parts)


def cited(statement: Statement) -> CitedStatement:
    return CitedStatement(statement.line, summary(statement))


def violation(found: Violation) -> str:
    overruled = f", but rule {found.overruled_by} comes first" if found.overruled_by else ""
    return f"Rule {found.index} ({found.behaviour}{overruled}): {found.reason}"


def money(amount: float, currency: str) -> str:
    figure = f"{amount:,.2f}".removesuffix(".00")
    return f"{figure} {currency}".rstrip()


def influence(effect: ProfileEffect) -> str:
    """Which parts of the profile shaped a decision."""
    parts = {
        "answers": "your answers",
        "trust": f"your trust in {effect.service}",
        "disclosures": f"what {effect.service} has already",
    }
    used = listing(parts[part] for part in effect.shaped_by)
    return f"This takes in {used}. Without your profile, the cost would be {effect.cost_without:.2f}."
