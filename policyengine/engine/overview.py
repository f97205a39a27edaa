"""What a person first wants to know of a policy in prose. Each answer comes with a sentence that it rests on."""

import re
from collections.abc import Iterable, Iterator

from policyengine.engine.quotations import Answer
from policyengine.model.elements import CHOICES, Broad, Term
from policyengine.model.policy import Policy, Remark
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import VOCABULARY
from policyengine.support.text import counted, listing

_SALE = ("company_revenue",)
_ADS = ("advertising", "tracking")
_AI = ("ai_training",)
_MAIL = "marketing_messages"
_OUTSIDERS = frozenset(["advertisers", "data_brokers", "other_recipient"])
_YES = {"always": "Yes", "opt-out": "Yes, unless you opt out", "opt-in": "Only if you agree"}
_ONLY_TRACKING = {
    "always": "No use for ads was found, but you are tracked",
    "opt-out": "No use for ads was found, but you are tracked unless you opt out",
    "opt-in": "No use for ads was found, but you are tracked if you agree",
}
_NAMED_ELSEWHERE = "recipients that it names elsewhere"
_AD_WORDS = re.compile(r"\bads?\b|advert", re.IGNORECASE)
_PERIOD = re.compile(r"\b(?:day|week|month|year)s?\b")
_MOST_OPT_OUTS = 3
_MUCH_MORE = 1.5
_FEW_QUOTES = 3
_SHORTEST_SENTENCE = 5


def overview(policy: Policy) -> tuple[Answer, ...]:
    """The answers that were found, and last what the policy leaves unsaid."""
    topics = {
        "selling": _use(policy, "Sold?", _SALE),
        "ads": _use(policy, "Used for ads?", _ADS),
        "training AI": _use(policy, "Used to train AI?", _AI),
        "sharing": _sharing(policy),
        "how long data is kept": _keeping(policy),
        "opting out": _opting_out(policy),
    }
    answers = {topic: list(found) for topic, found in topics.items()}
    gaps = []
    if unsaid := [topic for topic, found in answers.items() if not found]:
        gaps.append(f"Nothing was found on {listing(unsaid, len(unsaid))}.")
    if unread := sum(remark.kind == "unread" for remark in policy.remarks):
        gaps.append(f"In {counted(unread, 'sentence')}, which `draft` lists, the kind of data could not be told.")
    if any(fault.code == "broken-table" for fault in policy.diagnostics):
        gaps.append("A table could not be divided into rows, so more may be said there.")
    told = [answer for found in answers.values() for answer in found]
    deferrals = tuple(fault.subject for fault in policy.diagnostics if fault.code == "other-notice" and fault.subject)
    if deferrals:
        gaps.append("It defers to another privacy notice, which was not read:")
    return (*told, Answer("Left unsaid", " ".join(gaps), deferrals)) if gaps else tuple(told)


def _remarks(policy: Policy, kind: str, purposes: Iterable[str]) -> list[Remark]:
    wanted = set(purposes)
    return [remark for remark in policy.remarks if remark.kind == kind and not wanted.isdisjoint(remark.about)]


def _choice(statement: Statement) -> int:
    return max(CHOICES.index(term.choice) for term in statement.terms)


def _use(policy: Policy, question: str, purposes: tuple[str, ...]) -> Iterator[Answer]:
    wanted = VOCABULARY.expand("purpose", purposes)

    def states_it(term: Term) -> bool:
        """Broad words that merely may cover it do not."""
        covered = (each.names for each in term.broad)
        return not wanted.isdisjoint(term.named) or any(VOCABULARY.expand("purpose", it) <= wanted for it in covered)

    if stating := [each for each in policy.statements if any(map(states_it, each.purposes))]:
        least = min(map(_choice, stating))
        firmest = [each for each in stating if _choice(each) == least]
        asides = {remark.quote for remark in policy.remarks if remark.kind in ("opt-out", "retention")}
        shown = min(firmest, key=lambda each: _obscurity(each, asides))
        recipients = f"; to {listing(_others(shown))}" if _others(shown) else ""
        opening = _ONLY_TRACKING if purposes == _ADS and not any(map(_speaks_of_ads, stating)) else _YES
        answer = f"{opening[CHOICES[least]]}: {listing(_words(shown.data), 4)}{recipients}."
        if len(_units(firmest)) > len(_units([shown])) * _MUCH_MORE:
            answer += " Other sentences add more data."
        yield Answer(question, answer, _telling(quotes_of(shown, policy)))
        yield from _besides(policy, purposes, shown, is_refusable=CHOICES[least] != "always")
    elif unclear := _remarks(policy, "unclear", purposes):
        quotes = [unclear[0].quote, *(each.quote for each in _remarks(policy, "denial", purposes)[:1])]
        yield Answer(question, "It is not clear. Read what it says:", tuple(quotes))
    elif denials := _remarks(policy, "denial", purposes):
        yield Answer(question, "No sign of it was found. It says:", (denials[0].quote,))
    elif offers := _remarks(policy, "opt-out", purposes):
        yield Answer(question, "It is not clear. It only speaks of opting out:", (offers[0].quote,))


def _speaks_of_ads(statement: Statement) -> bool:
    """As opposed to tracking alone. "Cross-context advertising" is read as tracking."""
    names = VOCABULARY.expand("purpose", [name for term in statement.purposes for name in term.names])
    ads = VOCABULARY.expand("purpose", ["advertising"]) - VOCABULARY.expand("purpose", ["tracking"])
    return not ads.isdisjoint(names) or any(map(_AD_WORDS.search, statement.quotes))


def _telling(quotes: tuple[str, ...]) -> tuple[str, ...]:
    """Without the cells of a table that only name data, which the answer has named already."""
    sentences = tuple(quote for quote in quotes if len(quote.split()) >= _SHORTEST_SENTENCE)
    return sentences if sentences and len(quotes) > _FEW_QUOTES else quotes


def _besides(policy: Policy, purposes: tuple[str, ...], shown: Statement, is_refusable: bool) -> Iterator[Answer]:
    """Many policies deny a sale for money and admit one in the law's wider sense, or deny some kinds of ads."""
    denials = _remarks(policy, "denial", purposes)
    if purposes != _SALE:
        denials = [each for each in denials if _SALE[0] not in each.about]
    if denials and denials[0].quote not in shown.quotes:
        yield Answer("", "It also says:", (denials[0].quote,))
    if not is_refusable and _remarks(policy, "opt-out", purposes):
        doubt = "may hold only in some places" if purposes == _SALE else "may not cover this, or hold for everyone"
        yield Answer("", f"Its way to opt out of that {doubt}, so the verdict does not rely on it.")


def _obscurity(statement: Statement, asides: set[str]) -> tuple[int, ...]:
    """What goes to an outside company matters most, and is plainest where the service says so in few words."""
    words = " ".join(quote for quote in statement.quotes if quote not in asides).lower().split()
    units = _units([statement])
    return not _is_outside(statement), not units, "not" in words, "we" not in words, len(units) == 1, len(words)


def _is_outside(statement: Statement) -> bool:
    return any(not _OUTSIDERS.isdisjoint(term.names) for term in statement.recipients)


def _units(statements: Iterable[Statement]) -> set[str]:
    return {name for statement in statements for term in statement.data for name in term.names} - {"other_data"}


def _others(statement: Statement) -> list[str]:
    return _words(term for term in statement.recipients if term.said != ("ours",))


def _words(terms: Iterable[Term]) -> list[str]:
    said = (name for term in terms for name in term.said)
    return list(dict.fromkeys(name.words if isinstance(name, Broad) else VOCABULARY.label(name) for name in said))


def quotes_of(statement: Statement, policy: Policy) -> tuple[str, ...]:
    """Without the one sentence on retention that most of a policy's statements share; the overview has that."""
    on_retention = {remark.quote for remark in policy.remarks if remark.kind == "retention"}
    return tuple(quote for quote in statement.quotes if quote not in on_retention) or statement.quotes


def _sharing(policy: Policy) -> Iterator[Answer]:
    choices: dict[str, int] = {}
    for statement in policy.statements:
        for words in _others(statement):
            choices[words] = min(choices.get(words, len(CHOICES)), _choice(statement))
    if len(choices) > 1:
        choices.pop(_NAMED_ELSEWHERE, None)
    groups = []
    for number, opening in enumerate(("", "Unless you opt out: ", "If you agree: ")):
        if names := [words for words, least in choices.items() if least == number]:
            groups.append(f"{opening}{listing(names, len(names))}.")
    if sentences := " ".join(groups):
        yield Answer("Shared with?", sentences[0].upper() + sentences[1:])


def _keeping(policy: Policy) -> Iterator[Answer]:
    """The sentence itself says it best, with what it is about and from when it counts."""
    quotes = [remark.quote for remark in policy.remarks if remark.kind == "retention"]
    if quotes:
        shown = dict.fromkeys([quotes[0], *[quote for quote in quotes if _PERIOD.search(quote)][:1]])
        count = "One" if len(shown) == 1 else "Two"
        opening = "It says:" if len(shown) == len(quotes) else f"{count} of {len(quotes)} sentences on it:"
        yield Answer("Kept how long?", opening, tuple(shown))


def _opting_out(policy: Policy) -> Iterator[Answer]:
    every = [remark for remark in policy.remarks if remark.kind == "opt-out"]
    offers = [remark for remark in every if remark.about or remark.link] or every[:1]
    on_outsiders = {quote for statement in policy.statements if _is_outside(statement) for quote in statement.quotes}
    shown: dict[object, Remark] = {}
    covered: set[tuple[str, bool]] = set()
    for remark in sorted(offers, key=lambda each: not each.about):
        # To stop the service's own mail is not to stop that of others.
        reach = {(name, name == _MAIL and remark.quote in on_outsiders) for name in remark.about}
        if (not shown or not reach <= covered) and shown.setdefault(remark.link or remark.quote, remark) is remark:
            covered |= reach
    for remark in list(shown.values())[:_MOST_OPT_OUTS]:
        what = listing("a sale" if (name,) == _SALE else VOCABULARY.label(name) for name in remark.about)
        yield Answer("Opt out where?", f"Of {what}:" if what else "It says:", (remark.quote,), remark.link)
