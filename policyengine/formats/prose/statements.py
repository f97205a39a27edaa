"""Turns a policy's claims into statements, once it is known what the whole policy collects, and why."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from policyengine.formats.prose import lexicon
from policyengine.formats.prose.categories import Category
from policyengine.formats.prose.claims import UNREAD, UNSPECIFIED, USES_WITHOUT_DATA, Claim
from policyengine.formats.prose.conditions import OptOut, Retention
from policyengine.formats.prose.lexicon import Sentence
from policyengine.model.elements import Broad, Choice, Name
from policyengine.model.knowledge import table
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import VOCABULARY

SALE = "company_revenue"

_OURS = "ours"
_ALL_DATA = "*"
_NEVER_BUYERS = ("own_group", "service_providers", "delivery", "authorities", "protectors", "buyer", "public", "users")
_LEGAL = ("legal_actions", "security")
_ERRANDS = ("current", "account_management", "admin", "service_messages")
"""Whoever is given data for these alone works for the service."""
_WITH_ADS = ("ad_measurement", "analytics", "personalization", "profiling", "tracking", "marketing_messages")
_UNNAMED = table("prose/lexicon")["unnamed"]
_POSTED = _UNNAMED["posted"]
_PEOPLE = ("public", "users")
_SENSITIVE = VOCABULARY.expand("data", _UNNAMED["sensitive"])


class _Flow(NamedTuple):
    """A claim for one recipient."""

    claim: Claim
    recipient: str
    purposes: tuple[str, ...]

    @property
    def is_for_others(self) -> bool:
        """Another company gets the data, and not only to work for the service or to answer the law."""
        return self.recipient != _OURS and self.recipient not in _NEVER_BUYERS


def statements_from(
    claims: list[Claim], categories: Mapping[str, Category], opt_outs: list[OptOut], retentions: list[Retention]
) -> list[Statement]:
    flows = [flow for claim in claims if _is_practice(claim) for flow in _flows(claim)]
    policy = _Whole(_without_the_vague(flows), [claim for claim in claims if claim.is_denied], categories)
    # Of several offers, the first that tells the user what to do is quoted.
    offers = sorted((each for each in reversed(opt_outs) if each.is_for_all), key=lambda each: each.is_instruction)
    policy.refusable = {purpose: each for each in offers for purpose in each.purposes}
    for each in sorted(retentions, key=lambda each: each.rank):
        policy.kept.update(dict.fromkeys(each.data or [_ALL_DATA], each))
    return list(policy.statements())


def _is_practice(claim: Claim) -> bool:
    if claim.is_denied or not claim.sentences:
        return False
    if claim.cues & {"anonymous", "aggregate"} and not claim.data:
        return False
    if "aggregate" in claim.cues and claim.is_given:
        return False
    # "We let advertising companies show ads" names no data, and is still what a reader wants to know.
    is_notable = claim.says_we and not set(claim.purposes).isdisjoint(USES_WITHOUT_DATA)
    is_notable = is_notable or ("ai_training" in claim.purposes and "your" in claim.sentences[-1].words)
    return claim.mentions_data or is_notable or (claim.is_passed_on and "advertisers" in claim.recipients)


def _flows(claim: Claim) -> Iterator[_Flow]:
    # "With your consent, where the law requires it" names no purpose.
    is_on_consent = not claim.is_passed_on and (claim.choice == "opt-in" or "consent" in claim.sentences[-1].words)
    purposes = tuple(name for name in claim.purposes if name != "legal_actions" or not is_on_consent)
    if not claim.is_passed_on or claim.also_collects:
        yield _Flow(claim, _OURS, purposes)
    if not claim.is_passed_on:
        return
    recipients = claim.recipients or [UNSPECIFIED]
    if claim.act == "sell" and "buyer" not in recipients:
        buyers = [key for key in recipients if key not in _NEVER_BUYERS]
        for key in buyers or [UNSPECIFIED]:
            yield _Flow(claim, key, (SALE, *(name for name in purposes if name not in _LEGAL)))
        return
    if UNSPECIFIED in recipients:
        recipients = list(dict.fromkeys(_likely_recipient(claim) if key == UNSPECIFIED else key for key in recipients))
    elif "legal_actions" in purposes and "authorities" not in recipients and len(purposes) == 1:
        recipients = [*recipients, "authorities"]
    for key in recipients:
        known = lexicon.recipient(key)
        stated = [name for name in purposes if name in (known.only_purposes or purposes)]
        if key != "authorities" and "authorities" in recipients:
            stated = [name for name in stated if name != "legal_actions"]
        if not stated and "own_purposes" in claim.cues and not known.only_purposes and key != "service_providers":
            stated = ["other_purpose"]
        if key == "affiliates" and not claim.data and {*stated}.isdisjoint([*_UNNAMED["commercial"], "other_purpose"]):
            key = "own_group"
        if key == "advertisers":
            stated = list(dict.fromkeys([*known.usual_purposes, *stated]))
        # Nobody is asked before a court is answered.
        asked = claim.but(choice="always") if key == "authorities" else claim
        yield _Flow(asked, key, tuple(stated) or known.usual_purposes)


def _likely_recipient(claim: Claim) -> str:
    """A sentence such as "we disclose it where the law requires" names no recipient, and means no stranger."""
    purposes = set(claim.purposes)
    if any(sentence.has("business_purpose") for sentence in claim.sentences):
        return "service_providers"
    if "lawful_grounds" in claim.cues and not purposes and "own_purposes" not in claim.cues:
        return "protectors"
    if "own_purposes" in claim.cues or not purposes:
        return UNSPECIFIED
    if purposes <= set(_LEGAL):
        return "authorities" if "legal_actions" in purposes else "protectors"
    if purposes <= {*_ERRANDS, *_LEGAL} and (claim.is_given or claim.says_we):
        return "service_providers"
    return UNSPECIFIED


def _without_the_vague(flows: list[_Flow]) -> list[_Flow]:
    """To "share information as described here" adds nothing to a policy that goes on to describe it."""

    def is_vague(flow: _Flow) -> bool:
        if flow.recipient == _OURS:
            return not flow.purposes and not flow.claim.data
        if flow.recipient not in (UNSPECIFIED, "partners") or flow.purposes:
            return False
        is_pointer = bool(flow.claim.cues & {"introduces", "as_described"})
        if flow.claim.data:
            return "as_described" in flow.claim.cues or not (flow.claim.recipients or flow.claim.is_given)
        return not flow.claim.recipients or is_pointer or not flow.claim.is_given

    exact = {flow.recipient == _OURS for flow in flows if not is_vague(flow)}
    return [flow for flow in flows if not is_vague(flow) or (flow.recipient == _OURS) not in exact]


class _Whole:
    """What the broad words of one policy stand for, and the conditions that hold throughout it."""

    def __init__(self, flows: list[_Flow], denials: list[Claim], categories: Mapping[str, Category]) -> None:
        self.flows = flows
        self.categories = categories
        self.refusable: dict[str, OptOut] = {}
        self.kept: dict[str, Retention] = {}
        """By the key of a datum, and under `_ALL_DATA` for all others."""
        self.collected: dict[str, Choice] = {}
        for flow in flows:
            for unit in self._units(flow.claim.data) if flow.recipient == _OURS else ():
                if self.collected.get(unit) != "always":
                    self.collected[unit] = "opt-in" if flow.claim.choice == "opt-in" else "always"
        for flow in flows:
            for unit in self._units(flow.claim.data) if flow.recipient != _OURS else ():
                self.collected.setdefault(unit, "always")
        self.collected.pop(UNREAD, None)
        self.never_sold = self._denied(denials, ("sell", "share"))
        self.never_shared = self._denied([each for each in denials if "exception" not in each.cues], ("share",))

    def _units(self, keys: Iterable[str]) -> list[str]:
        units: set[str] = set()
        for key in keys:
            for member in self.categories[key].data if key in self.categories else [key]:
                units |= lexicon.units_of(member)
        return sorted(units)

    def _denied(self, denials: list[Claim], acts: tuple[str, ...]) -> set[str]:
        units: set[str] = set()
        for denial in denials:
            if denial.act in acts:
                units.update(self._units(denial.data))
                units.update(_SENSITIVE if "sensitive" in denial.cues else ())
        return units

    def statements(self) -> Iterator[Statement]:
        usual = self._usual_purposes()
        explained = {
            (sentence, key)
            for flow in self.flows
            if flow.purposes and flow.recipient == _OURS
            for sentence in flow.claim.sentences
            for key in flow.claim.data
        }
        said: set[tuple[object, ...]] = set()
        for flow in self.flows:
            claim = flow.claim
            if flow.recipient == _OURS and not flow.purposes and claim.data:
                unexplained = [key for key in claim.data if (claim.sentences[-1], key) not in explained]
                if not unexplained:
                    continue
                flow = flow._replace(claim=claim.but(data=unexplained))
            for statement, parts in self._statements_of(flow, usual):
                if not parts <= said:
                    said |= parts
                    yield statement

    def _usual_purposes(self) -> list[Name]:
        """For data whose own sentence gives no purpose: those that hold for all data, or else any that is stated."""
        own = [flow for flow in self.flows if flow.recipient == _OURS and flow.claim.choice == "always"]
        general = [flow for flow in own if not flow.claim.data and flow.purposes]
        stated = {name for flow in general or own for name in flow.purposes}
        if not stated:
            # What its providers do, they do for it.
            stated = {name for flow in self.flows if flow.recipient == "service_providers" for name in flow.purposes}
        names = stated - self.refusable.keys()
        # Where these are stated of all data, that statement says so itself.
        names -= {*_UNNAMED["commercial"], "ai_training"}
        return [Broad("purposes that it states elsewhere", tuple(sorted(names) or ["current"]))] if stated else []

    def _statements_of(self, flow: _Flow, usual: list[Name]) -> Iterator[tuple[Statement, set[tuple[object, ...]]]]:
        recipient = _OURS if flow.recipient == _OURS else lexicon.recipient(flow.recipient).name
        for purposes, use_choice, offers in self._by_choice(flow):
            for data, data_choice, kept in self._data(flow):
                choice = data_choice if data_choice == "opt-in" else use_choice
                sentences = [*flow.claim.sentences, *offers, *([kept.sentence] if kept else [])]
                statement = Statement.of(
                    data,
                    purposes or usual,
                    [recipient],
                    retention=kept.period if kept else None,
                    choice=choice,
                    line=flow.claim.sentences[-1].line,
                    quotes=dict.fromkeys(sentence.text for sentence in sentences),
                )
                yield statement, {(datum, use, recipient, choice) for datum in data for use in purposes or [""]}

    def _by_choice(self, flow: _Flow) -> Iterator[tuple[list[Name], Choice, list[Sentence]]]:
        """A statement has one choice, so purposes that the policy lets one refuse elsewhere stand apart."""
        refusable = [name for name in flow.purposes if name in self.refusable and flow.claim.choice == "always"]
        if flow.is_for_others:
            # To unsubscribe from the service's own mail stops nobody else's.
            refusable = [name for name in refusable if name != "marketing_messages"]
        if flow.is_for_others and "advertising" in refusable:
            # Measuring and tailoring the ads goes with them.
            refusable = [name for name in flow.purposes if name in refusable or name in _WITH_ADS]
        if SALE in flow.purposes:
            # A way out of a sale that stands elsewhere is, as a rule, the law's, and holds in some states only.
            refusable = []
        if refusable:
            offers = [self.refusable[name].sentence for name in refusable if name in self.refusable]
            yield [*refusable], "opt-out", offers
        rest: list[Name] = [name for name in flow.purposes if name not in refusable]
        if rest or not refusable:
            yield rest, flow.claim.choice, []

    def _data(self, flow: _Flow) -> Iterator[tuple[list[Name], Choice, Retention | None]]:
        is_kept_by_us = flow.recipient in (_OURS, "service_providers")
        general = self.kept.get(_ALL_DATA) if is_kept_by_us else None
        if not flow.claim.data:
            yield from ((data, choice, general) for data, choice in self._unnamed(flow))
            return
        by_period: dict[Sentence | None, tuple[list[Name], Retention | None]] = {}
        for key in flow.claim.data:
            kept = self.kept.get(key, general) if is_kept_by_us else None
            if category := self.categories.get(key):
                units = set(self._units([key])) - self._held_back(flow)
                name: Name = Broad(category.words, tuple(sorted(units)) or (UNREAD,))
            else:
                name = lexicon.datum(key)
            by_period.setdefault(kept.sentence if kept else None, ([], kept))[0].append(name)
        is_posted = flow.recipient in _PEOPLE and not {*_POSTED["covers"], *_POSTED["also"]}.isdisjoint(flow.claim.data)
        yield from ((data, "opt-in" if is_posted else "always", kept) for data, kept in by_period.values())

    def _unnamed(self, flow: _Flow) -> Iterator[tuple[list[Name], Choice]]:
        """The words "personal information" are what this policy says that it collects, less what is held back."""
        if not flow.claim.mentions_data:
            yield [Broad("data that it does not name", (UNREAD,))], "always"
            return
        if flow.recipient in _PEOPLE:
            yield [Broad(_POSTED["words"], tuple(_POSTED["covers"]))], "opt-in"
            return
        if "sensitive" in flow.claim.cues and "personal" not in flow.claim.cues:
            words, units = "sensitive information", sorted(self.collected.keys() & _SENSITIVE)
            if not units and SALE in flow.purposes:
                # It has some, though it does not say which.
                yield [Broad(words, ("sensitive",))], "always"
                return
        else:
            words, units = "personal information", sorted(self.collected.keys() - self._held_back(flow))
        always = tuple([unit for unit in units if self.collected[unit] == "always"])
        optional = tuple(unit for unit in units if self.collected[unit] == "opt-in")
        if always or not units:
            yield [Broad(words, always or (UNREAD,))], "always"
        if optional and (flow.is_for_others or not always):
            yield [Broad(f"{words} that you agree to give", optional)], "opt-in"

    def _held_back(self, flow: _Flow) -> set[str]:
        is_commercial = flow.recipient == "data_brokers" or not set(flow.purposes).isdisjoint(_UNNAMED["commercial"])
        if not flow.is_for_others:
            is_guarded = is_commercial and "ai_training" not in flow.purposes
            return {*_UNNAMED["guarded"], *_SENSITIVE} if is_guarded else set()
        units = {*_UNNAMED["guarded"], *(self.never_sold if SALE in flow.purposes else self.never_shared)}
        return units if is_commercial else units | _SENSITIVE
