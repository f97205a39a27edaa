"""Turns a policy's claims into statements, once it is known what the whole policy collects, and why."""

from collections.abc import Iterator, Mapping

from policyengine.formats.prose import lexicon
from policyengine.formats.prose.admissions import admitted_by
from policyengine.formats.prose.categories import Category
from policyengine.formats.prose.choices import Choices
from policyengine.formats.prose.claims import Claim
from policyengine.formats.prose.coverage import Coverage, is_posted
from policyengine.formats.prose.flows import COMMERCIAL, OURS, Flow, flows_in
from policyengine.formats.prose.lexicon import Sentence
from policyengine.formats.prose.offers import OptOut
from policyengine.formats.prose.retentions import Retention
from policyengine.model.elements import Broad, Choice, Name
from policyengine.model.statement import Statement

_ALL_DATA = "*"


def statements_from(
    claims: list[Claim], categories: Mapping[str, Category], opt_outs: list[OptOut], retentions: list[Retention]
) -> list[Statement]:
    flows = flows_in(claims)
    denials = [claim for claim in claims if claim.is_denied]
    flows += flows_in(list(admitted_by(opt_outs, flows, denials)))
    policy = _Whole(flows, Coverage(flows, claims, categories), Choices(opt_outs))
    for each in sorted(retentions, key=lambda each: each.rank):
        if each.refers_to:
            policy.kept_after[each.refers_to] = each
        else:
            policy.kept.update(dict.fromkeys(each.data or [_ALL_DATA], each))
    return list(policy.statements())


class _Whole:
    """The purposes and conditions that hold throughout one policy."""

    def __init__(self, flows: list[Flow], coverage: Coverage, choices: Choices) -> None:
        self.flows = flows
        self.coverage = coverage
        self.choices = choices
        self.kept: dict[str, Retention] = {}
        """By the key of a datum, and under `_ALL_DATA` for all others."""
        self.kept_after: dict[Sentence, Retention] = {}
        """By the sentence whose data it is about, which it holds for whatever the rest of the policy says."""

    def statements(self) -> Iterator[Statement]:
        usual = self._usual_purposes()
        explained = {
            (sentence, key)
            for flow in self.flows
            if flow.purposes and flow.recipient == OURS
            for sentence in flow.claim.sentences
            for key in flow.claim.data
        }
        said: set[tuple[object, ...]] = set()
        for flow in self.flows:
            claim = flow.claim
            if flow.recipient == OURS and not flow.purposes and claim.data:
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
        own = [flow for flow in self.flows if flow.recipient == OURS and flow.claim.choice == "always"]
        general = [flow for flow in own if not flow.claim.data and flow.purposes]
        stated = {name for flow in general or own for name in flow.purposes}
        if not stated:
            # What its providers do, they do for it.
            stated = {name for flow in self.flows if flow.recipient == "service_providers" for name in flow.purposes}
        names = stated - self.choices.purposes
        # Where these are stated of all data, that statement says so itself.
        names -= {*COMMERCIAL, "ai_training"}
        return [Broad("purposes that it states elsewhere", tuple(sorted(names) or ["current"]))] if stated else []

    def _statements_of(self, flow: Flow, usual: list[Name]) -> Iterator[tuple[Statement, set[tuple[object, ...]]]]:
        recipient = OURS if flow.recipient == OURS else lexicon.recipient(flow.recipient).name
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

    def _by_choice(self, flow: Flow) -> Iterator[tuple[list[Name], Choice, list[Sentence]]]:
        """A statement has one choice, so purposes that the policy lets one refuse elsewhere stand apart."""
        refusable, offers = self.choices.refusable(flow)
        if refusable:
            yield [*refusable], "opt-out", offers
        rest: list[Name] = [name for name in flow.purposes if name not in refusable]
        if rest or not refusable:
            yield rest, flow.claim.choice, []

    def _data(self, flow: Flow) -> Iterator[tuple[list[Name], Choice, Retention | None]]:
        is_kept_by_us = flow.recipient in (OURS, "service_providers")
        own = self.kept_after.get(flow.claim.sentences[-1]) if flow.recipient == OURS else None
        general = own or (self.kept.get(_ALL_DATA) if is_kept_by_us else None)
        if not flow.claim.data:
            yield from ((data, choice, general) for data, choice in self.coverage.unnamed(flow))
            return
        by_period: dict[Sentence | None, tuple[list[Name], Retention | None]] = {}
        for key in flow.claim.data:
            kept = own or (self.kept.get(key, general) if is_kept_by_us else None)
            if kept and kept.period == "no_retention" and flow.recipient != OURS:
                # "We do not store your card number" is said where a provider does.
                kept = None
            names, _ = by_period.setdefault(kept.sentence if kept else None, ([], kept))
            names.append(self.coverage.name_of(key, flow))
        choice: Choice = "opt-in" if is_posted(flow) else "always"
        yield from ((_merged(data), choice, kept) for data, kept in by_period.values())


def _merged(names: list[Name]) -> list[Name]:
    """The policy's own "Location Data" and the lexicon's "location data" are the same words, and are named once."""
    merged: dict[str | tuple[str], Name] = {}
    for name in names:
        key = (name.words.lower(),) if isinstance(name, Broad) else name
        if isinstance(name, Broad) and isinstance(same := merged.get(key), Broad):
            name = Broad(name.words, tuple(sorted({*same.names, *name.names})))
        merged[key] = name
    return list(merged.values())
