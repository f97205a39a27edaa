"""Whether a rule is true of what a declaration names, or only of what it might mean."""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from policyengine.engine.arbiter import Arbiter, Case
from policyengine.engine.openings import true_rules
from policyengine.engine.parts import BroadWords
from policyengine.model.elements import Broad, Group, Name, Term
from policyengine.model.policy import SDK_TABLE, UNDECLARED, Policy
from policyengine.model.rules import Declares, Has, KeptLonger, Rule
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import ANYTHING, AXES, Axis, Vocabulary
from policyengine.preferences.matching.subject import without_ageless_cookies, without_unread_apis


class Doubt(NamedTuple):
    """Why a rule only may be true."""

    words: tuple[BroadWords, ...]
    """The broad words that it rests on. Empty if it rests on what cannot be read."""
    unknown: str | None = None
    """What is not known of its APIs or cookies, if the rule rests on that."""


Part = tuple[Term, Name]

_REMEMBERED_NAMES = 256


class Doubts:
    """About one case. Rules that doubt the same terms share one pass of the matcher."""

    def __init__(self, arbiter: Arbiter, case: Case) -> None:
        self._arbiter = arbiter
        self._case = case
        knows = arbiter.catalogue.vocabulary.knows
        self._terms = {term for statement in case.statements for term in statement.terms}
        self._unread: frozenset[Part] = frozenset(
            (term, name) for term in self._terms for name in term.foreign if not knows(term.axis, name)
        )

    @cached_property
    def _true_without(self) -> Callable[[Policy, frozenset[Part]], set[int]]:
        return cache(self._match_without)

    @cached_property
    def _true_with_known_traits(self) -> Callable[[Policy], tuple[set[int], set[int]]]:
        return cache(self._match_known_traits)

    def about(self, rule: Rule) -> Doubt | None:
        """None if the rule stays true once all that only might meet it is taken away."""
        if (policy := self._case.policy) is None:
            return None
        if self._arbiter.matcher.asks_about_subject and (unknown := self._unknown_trait(rule, policy)):
            return Doubt((), unknown)
        tests, unread = self._arbiter.about_rule(_Tests, rule), self._unread
        asked = ((term, said) for term in self._terms if term.axis in tests.axes for said in term.said)
        broad = frozenset(part for part in asked if part not in unread and tests.only_might_meet(*part))
        if not (unread or broad) or rule.index in self._true_without(policy, unread | broad):
            return None
        if unread and rule.index not in self._true_without(policy, unread):
            return Doubt(())
        behind = self._arbiter.matcher.statements_behind(rule, policy) or policy.statements
        cited = (term for statement in behind for term in statement.terms)
        doubtful = ((term.axis, said) for term in cited for said in term.said if (term, said) in broad)
        words = (BroadWords(axis, tests.words_for(said)) for axis, said in doubtful)
        return Doubt(tuple(dict.fromkeys(words)))

    def _match(self, policy: Policy) -> set[int]:
        return {rule.index for rule in true_rules(self._arbiter, self._case._replace(policy=policy))}

    def _match_without(self, policy: Policy, dropped: frozenset[Part]) -> set[int]:
        return self._match(_without(policy, lambda term, said: (term, said) in dropped))

    def _match_known_traits(self, policy: Policy) -> tuple[set[int], set[int]]:
        readable = without_unread_apis(policy)
        return self._match(readable), self._match(without_ageless_cookies(readable))

    def _unknown_trait(self, rule: Rule, policy: Policy) -> str | None:
        with_readable_apis, with_known_ages_too = self._true_with_known_traits(policy)
        if rule.index in with_known_ages_too:
            return None
        if rule.index in with_readable_apis:
            return "it does not say how long its cookies last"
        if (policy.judged_as or policy).format in (SDK_TABLE, *UNDECLARED):
            return "no manifest of it was read, so its APIs are not known"
        return "one of its APIs, or the reason for it, cannot be read"


class _Tests:
    """What one rule asks about terms."""

    def __init__(self, rule: Rule, arbiter: Arbiter) -> None:
        self._vocabulary: Vocabulary = arbiter.catalogue.vocabulary
        parts = list(arbiter.matcher.written_out(rule).walk())
        self._about_actions = any(isinstance(part, Has) and part.tag == "ACTION" for part in parts)
        self._about_periods = any(isinstance(part, KeptLonger) for part in parts)
        self._is_in_doubt = lru_cache(_REMEMBERED_NAMES)(self._find_doubt)
        self._wanted: list[tuple[Axis, frozenset[str]]] = []
        for part in parts:
            if isinstance(part, Declares) and part.names:
                sought = self._vocabulary.sought(part.axis, part.names)
                everything = self._vocabulary.expand(part.axis, [ANYTHING])
                self._wanted.append((part.axis, everything - sought if part.outside else sought))
        self.axes = set(AXES) if self._about_actions else {axis for axis, _ in self._wanted}
        """No term of another axis only might meet the rule."""
        if self._about_periods:
            self.axes.add("retention")

    def words_for(self, said: Name) -> str:
        return said.words if isinstance(said, Broad) else self._vocabulary.label(said)

    def only_might_meet(self, term: Term, said: Name) -> bool:
        if term.axis == "retention" and self._about_periods and term.days is None:
            return said != "indefinitely"
        return self._is_in_doubt(term.axis, said)

    def _find_doubt(self, axis: Axis, said: Name) -> bool:
        possible = self._vocabulary.expand(axis, said.names if isinstance(said, Broad) else [said])
        if self._about_actions:
            return isinstance(said, Broad) or (len(possible) > 1 and said != "current")

        def surely_meets(wanted: frozenset[str]) -> bool:
            return (len(possible) > 1 and possible <= wanted) if isinstance(said, Broad) else said in wanted

        return any(asked == axis and possible & wanted and not surely_meets(wanted) for asked, wanted in self._wanted)


def _without(policy: Policy, is_dropped: Callable[[Term, Name], bool]) -> Policy:
    """The terms stay, so that the rest of each statement does. One that has no name left meets no test."""

    def narrowed(term: Term) -> Term:
        kept = [said for said in term.said if not is_dropped(term, said)]
        if len(kept) == len(term.said):
            return term
        return Term(term, term.axis, kept, term.choice, days=0, linked=term.linked, shared=False)

    def group(old: Group) -> Group:
        return old.with_terms(tuple(map(narrowed, old.terms)))

    statements = [
        Statement([group(child) if isinstance(child, Group) else child for child in statement.children])
        for statement in policy.statements
    ]
    return policy.replace(statements=statements)
