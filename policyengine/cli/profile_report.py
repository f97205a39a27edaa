"""A profile, on a terminal."""

import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from click import style

from policyengine.engine import wording
from policyengine.engine.engine import Engine
from policyengine.personal import PersonalEngine
from policyengine.personal.trust import distrust
from policyengine.profile import Disclosure, Profile, Trust
from policyengine.reports.terminal import wrapped
from policyengine.support.text import counted, plain
from policyengine.utility.answers import applying, reconcile
from policyengine.utility.bother import MOST_WILLING
from policyengine.utility.defaults import default_rate

_NEWEST_DECISIONS = 5


def trust_in_words(trust: Trust) -> str:
    replies = "reliable" if trust.reliable else f"security: {trust.security}; misuse: {trust.misuse}"
    if trust.probability is not None:
        replies += f", {round(trust.probability * 100, 6):g}% likely"
    return f"{trust.service} ({replies}): misuse is taken to be {distrust(trust):g} times as likely as usual."


def _host_on_site(entry: Mapping[str, Any]) -> str:
    return f"{entry['host']} on {entry['site']}" if "site" in entry else str(entry["host"])


def report(profile: Profile) -> Iterator[str]:
    parts = profile.export()
    sections = {
        "Answers": _answers(PersonalEngine(Engine.load(), profile)),
        "Trust": (trust_in_words(Trust(**entry)) for entry in parts["trust"]),
        "Disclosed": _disclosures(Disclosure(**entry) for entry in parts["disclosures"]),
        "Prices": (f"{it['action']}: {wording.money(it['amount'], it['currency'])}" for it in parts["prices"]),
        "Being asked": _being_asked(parts),
        "Survey traits": (_pairs(entry["traits"]) for entry in parts["survey_traits"]),
        "Survey answers": (_pairs(entry["cells"]) for entry in parts["survey_answers"]),
        "Your choices": (f"{_host_on_site(entry)}: {entry['verdict']}" for entry in parts["choices"]),
        f"Decisions (the newest of {len(parts['log']):,})": (
            f"{_day(entry['time'])} {entry['verdict']} {_host_on_site(entry)}: {entry['reason']}"
            for entry in parts["log"][-_NEWEST_DECISIONS:]
        ),
    }
    filled = {title: lines for title, pending in sections.items() if (lines := list(pending))}
    yield plain(f"Your profile is at {profile.path}") if filled else "Your profile is empty."
    for title, lines in filled.items():
        yield "\n" + style(title, bold=True)
        yield from (wrapped(line, 4, "  ") for line in lines)


def _day(seconds: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(seconds))


def _pairs(cells: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}: {value}" for key, value in cells.items())


def _answers(engine: PersonalEngine) -> Iterator[str]:
    """As the default network takes them."""
    answers, rate = engine.snapshot.answers, engine.rate() or default_rate()
    titles = {name: action.short for name, action in engine.catalogue.actions.items()}
    literal = [engine.prior.as_utility(answer) for answer in answers]
    set_aside: set[int] = set()
    for service in {answer.service for answer in answers}:
        _, contradicted = reconcile(applying(literal, service))
        set_aside.update(id(answer) for answer in contradicted if answer.service == service)
    for given, answer in zip(answers, literal, strict=True):
        title = titles.get(answer.action, answer.action)
        subject = title if title == answer.action else f"{title} ({answer.action})"
        if answer.service:
            subject += f" at {answer.service}"
        side = "less" if answer.pick == "certain" else "more"
        if answer.pick == "never":
            said = "never allowed"
        elif given.loss is None:
            said = f"{answer.pick} at a split of {given.split:g}, so you mind it {side} than those who pick otherwise"
        else:
            said = f"you mind it {side} than paying {wording.money(given.loss * rate.amount, rate.currency)}"
            # The answer is kept in units of cost, and the user's own rate may have moved since.
            said += ", at your present rate" if engine.rate() else ""
        note = " (set aside: a newer answer contradicts it)" if id(answer) in set_aside else ""
        yield f"{_day(answer.time)} {subject}: {said}{note}"


def _disclosures(entries: Iterable[Disclosure]) -> Iterator[str]:
    grouped: dict[Disclosure, list[str]] = {}
    for entry in entries:
        grouped.setdefault(entry._replace(unit=""), []).append(entry.unit)
    for entry, units in grouped.items():
        uses = {"purposes": entry.purposes, "recipients": entry.recipients, "retention": entry.retention}
        stated = "; ".join(f"{key}: {names.replace(' ', ', ')}" for key, names in uses.items() if names)
        yield f"{_day(entry.time)} {entry.service}: {', '.join(units)} ({stated or 'for any use'})"


def _being_asked(parts: Mapping[str, Any]) -> Iterator[str]:
    for entry in parts["willingness"]:
        yield f"Your willingness is {entry['level']:.1f} of {MOST_WILLING}."
    if visits := parts["visits"]:
        questions = counted(sum(visit["questions"] for visit in visits), "question")
        yield f"{questions} in your last {counted(len(visits), 'visit')}."
