"""What a declaration allows, whatever its format, and in which ways one allows more than another."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from policyengine.audit.naming import CAPTURE
from policyengine.audit.traffic import WORDS
from policyengine.model.basis import Basis
from policyengine.model.elements import CHOICES, Choice, Term
from policyengine.model.policy import Policy
from policyengine.model.rules import Verdict
from policyengine.model.vocabulary import ANYTHING, UNREADABLE, Axis, Vocabulary
from policyengine.support.periods import about_days, told_apart
from policyengine.support.text import plain

VERDICTS: tuple[Verdict, ...] = ("accept", "limit", "block")

_LONGEST_WORDS = 100

_MILDER = {
    "precise_location": "coarse_location",
    "individual_analysis": "pseudo_analysis",
    "individual_analytics": "pseudo_analytics",
    "individual_profiling": "pseudo_profiling",
    "individual_decision": "pseudo_decision",
    "individual_advertising": "pseudo_advertising",
    "individual_personalization": "pseudo_personalization",
}
"""Moving from a term to its milder one is nothing new. Nor is keeping to oneself what was shared."""


class _Bound(float):
    """The longest period that a term such as `stated_purpose` may mean. The service never wrote that number."""


class Practice(NamedTuple):
    """Each of these data, for each of these purposes and recipients. `days` is infinite if there is no limit."""

    data: tuple[str, ...]
    purposes: tuple[str, ...]
    recipients: tuple[str, ...]
    days: float
    choice: Choice
    on_consent: bool = False
    """Consent is its legal basis, although its choice is not `opt-in`."""
    flexible: bool = False
    """It rests on a legitimate interest, in place of which a publisher may require consent."""


class Footprint(NamedTuple):
    """As much of a declaration and its verdict as it takes to tell whether a later one is worse."""

    practices: tuple[Practice, ...] = ()
    verdict: Verdict = "accept"
    understood: bool = True
    domains: tuple[str, ...] | None = ()
    """Those that the data goes to. None if they were not recorded."""
    seen: tuple[str, ...] = ()
    """What a capture shows a host to get or to set."""
    unreadable: tuple[str, ...] | None = ()
    """The words that could not be read, which `practices` cannot tell apart. None if they were not recorded."""


class Growth(NamedTuple):
    """What one declaration allows beyond another."""

    data: list[str]
    purposes: list[str]
    recipients: list[str]
    uses: list[str]
    """New combinations of what was there before."""
    retention: list[str]
    choice: list[str]


class _Allowance(NamedTuple):
    """An earlier practice, with all the units that it covers."""

    units: frozenset[str]
    practice: Practice


def footprint(policy: Policy, verdict: Verdict, vocabulary: Vocabulary, seen: Iterable[str] = ()) -> Footprint:
    data_by_use: dict[Practice, set[str]] = defaultdict(set)
    for statement in policy.statements:
        days = max((_days(term, vocabulary) for term in statement.retention), default=math.inf)
        axes = map(_by_choice, (statement.data, statement.purposes, statement.recipients))
        for (first, data), (second, purposes), (third, recipients) in product(*axes):
            if UNREADABLE in purposes:
                # The purpose is why the recipients are not known, and it is recorded already.
                recipients = tuple(name for name in recipients if name != UNREADABLE) or ("ours",)
            choice = max(first, second, third, key=CHOICES.index)
            basis = None if choice == "opt-in" else statement.basis
            on_consent = basis is not None and basis.ground == "consent"
            flexible = basis == Basis("legitimate_interest", flexible=True)
            data_by_use[Practice((), purposes, recipients, days, choice, on_consent, flexible)].update(data)
    practices = (use._replace(data=tuple(sorted(data))) for use, data in data_by_use.items())
    domains = tuple(sorted(policy.hosts)) if data_by_use else ()
    # Most hosts say nothing at all, and their verdicts allow for that.
    is_understood = policy.understood or policy.format == CAPTURE
    return Footprint(
        practices=tuple(sorted(practices)),
        verdict=verdict,
        understood=is_understood,
        domains=domains,
        seen=tuple(sorted(seen)),
        unreadable=tuple(sorted(_unreadable_words(policy, vocabulary))),
    )


def _unreadable_words(policy: Policy, vocabulary: Vocabulary) -> Iterator[str]:
    for fault in policy.diagnostics:
        is_declared_unit = fault.code == "unknown-unit" and fault.subject in vocabulary.extra_units
        hides_a_term = fault.obscures or (fault.code, fault.severity) == ("unknown-key", "error")
        if hides_a_term and not is_declared_unit:
            # In the form that a baseline can hold.
            yield " ".join(plain(fault.subject or "").split())[:_LONGEST_WORDS].strip() or "(nothing given)"


def _by_choice(terms: Iterable[Term]) -> list[tuple[Choice, tuple[str, ...]]]:
    names: dict[Choice, set[str]] = defaultdict(set)
    for term in terms:
        recorded = [each.recorded_as for each in term.broad if each.recorded_as]
        names[term.choice].update([*term.named, *recorded] if recorded else term.names)
    return [(choice, tuple(sorted(found))) for choice, found in names.items()]


def _days(term: Term, vocabulary: Vocabulary) -> float:
    if term.days is not None:
        return round(term.days, 2)
    entries = vocabulary.terms["retention"]
    return _Bound(max(entries[name].get("up_to_days", math.inf) for name in vocabulary.expand("retention", term.names)))


def growth(old: Iterable[Practice], new: Iterable[Practice], vocabulary: Vocabulary) -> Growth:
    found = Growth(data=[], purposes=[], recipients=[], uses=[], retention=[], choice=[])
    old = set(old)
    if not (changed := [practice for practice in new if practice not in old]):
        return found
    allowed: dict[tuple[str, str], list[_Allowance]] = defaultdict(list)
    before: dict[Axis, set[str]] = defaultdict(set)
    for practice in old:
        units, purposes, recipients = (_covered(axis, names, vocabulary) for axis, names in _axes(practice))
        before["data"] |= units
        before["purpose"] |= purposes
        before["recipient"] |= recipients
        for use in product(purposes, recipients):
            allowed[use].append(_Allowance(units, practice))

    for practice in changed:
        known: dict[Axis, list[str]] = {}
        novel = {"data": found.data, "purpose": found.purposes, "recipient": found.recipients}
        for axis, names in _axes(practice):
            known[axis] = [name for name in names if _terms(axis, name, vocabulary) <= before[axis]]
            novel[axis] += [_spelt(axis, name) for name in names if name not in known[axis]]
        for purpose, recipient in product(known["purpose"], known["recipient"]):
            spelt = f"for {_spelt('purpose', purpose)}"
            if recipient not in ("ours", "sdk_vendor"):
                spelt += f" to {_spelt('recipient', recipient)}"
            uses = product(_terms("purpose", purpose, vocabulary), _terms("recipient", recipient, vocabulary))
            for use, name in product(uses, known["data"]):
                for unit in _terms("data", name, vocabulary):
                    if earlier := [it.practice for it in allowed[use] if unit in it.units]:
                        _compare_terms(earlier, practice, _spelt("purpose", purpose), found)
                    else:
                        found.uses.append(f"{_spelt('data', name)} {spelt}")
    return Growth(*(sorted(set(names)) for names in found))


def _compare_terms(earlier: list[Practice], practice: Practice, purpose: str, found: Growth) -> None:
    firmest = min((it.choice for it in earlier), key=CHOICES.index)
    if CHOICES.index(practice.choice) < CHOICES.index(firmest):
        found.choice.append(f"{purpose}: {firmest} → {practice.choice}")
        alike = earlier
    else:
        if all(map(_needs_consent, earlier)) and not _needs_consent(practice):
            found.choice.append(f"{purpose}: no longer on consent")
        elif all(map(_may_need_consent, earlier)) and not _may_need_consent(practice):
            found.choice.append(f"{purpose}: consent can no longer be required")
        # A long period that needed consent does not cover one that does not.
        alike = [it for it in earlier if CHOICES.index(it.choice) <= CHOICES.index(practice.choice)]
    if practice.days > (longest := max(it.days for it in alike)):
        found.retention.append(f"{purpose}: {_lengthening(longest, practice.days)}")


def _needs_consent(use: Practice) -> bool:
    return use.on_consent or use.choice == "opt-in"


def _may_need_consent(use: Practice) -> bool:
    return use.flexible or _needs_consent(use)


def _axes(practice: Practice) -> Iterator[tuple[Axis, tuple[str, ...]]]:
    yield "data", practice.data
    yield "purpose", practice.purposes
    yield "recipient", practice.recipients


def _terms(axis: Axis, name: str, vocabulary: Vocabulary) -> frozenset[str]:
    """The unknown is a term of its own here. Were it to stand for all, one vague entry would hide every later one."""
    return vocabulary.expand(axis, [name]) if vocabulary.knows(axis, name) else frozenset([ANYTHING])


def _covered(axis: Axis, names: Iterable[str], vocabulary: Vocabulary) -> frozenset[str]:
    terms = frozenset(term for name in names for term in _terms(axis, name, vocabulary))
    milder = (
        vocabulary.sought(axis, ["ours"])
        if axis == "recipient"
        else [_MILDER[term] for term in terms if term in _MILDER]
    )
    return terms.union(milder)


def _spelt(axis: Axis, name: str) -> str:
    return {ANYTHING: f"any {axis}", UNREADABLE: f"unreadable {axis}"}.get(name, name)


def _lengthening(old: float, new: float) -> str:
    before, after = (about_days(old), "") if new == math.inf else told_apart(old, new)
    return f"{_period(old, before)} → {_period(new, after)}"


def _period(days: float, spelt: str) -> str:
    if days == math.inf:
        return "no limit"
    return f"a period that counts as {spelt}" if days and isinstance(days, _Bound) else spelt


def new_domains(old: Footprint, new: Footprint) -> list[str]:
    if old.domains is None:
        return []
    known, endings = set(old.domains), tuple(domain[1:] for domain in old.domains if domain.startswith("*."))
    return [domain for domain in new.domains or () if domain not in known and not domain.endswith(endings)]


def newly_unreadable(old: Footprint, new: Footprint) -> list[str]:
    """They are counted, since a second blank may hide something else than the first."""
    if old.unreadable is None:
        return []
    return list(Counter(new.unreadable) - Counter(old.unreadable))


def newly_seen(old: Footprint, new: Footprint) -> list[str]:
    return [what for what in WORDS if what in new.seen and what not in old.seen]


GROWTH_LABELS = ("new data", "new purposes", "new recipients", "new uses", "longer retention", "less choice")


def worsening(old: Footprint, new: Footprint, vocabulary: Vocabulary) -> dict[str, list[str]]:
    """Each way in which the new is worse than the old, under its heading."""
    found = dict(zip(GROWTH_LABELS, growth(old.practices, new.practices, vocabulary), strict=True))
    found["new domains"] = new_domains(old, new)
    found["newly unreadable"] = newly_unreadable(old, new)
    found["new signs of"] = [WORDS[what] for what in newly_seen(old, new)]
    if VERDICTS.index(new.verdict) > VERDICTS.index(old.verdict):
        found["verdict"] = [f"{old.verdict} → {new.verdict}"]
    if old.understood and not new.understood:
        found["clarity"] = ["it no longer says clearly what it does"]
    return {heading: names for heading, names in found.items() if names}
