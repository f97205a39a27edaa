"""The smallest change that would get a declaration accepted: at most three data, purposes or recipients.

The search tries smaller sets first. From a set that is not enough, it goes on only to those that would undo the
rule in force, or one of the costliest actions, so it seldom looks at more than a few dozen.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from policyengine.consequences.derivation import Derivation
from policyengine.consequences.supplies import FIXED, Supplies, Supply
from policyengine.engine import wording
from policyengine.engine.arbiter import Arbiter, Case
from policyengine.engine.openings import Openings, Screen, is_lenient
from policyengine.engine.parts import Struck
from policyengine.model.elements import Broad, Group, Name, Term, shared_group, terms_for
from policyengine.model.policy import Policy
from policyengine.model.rules import Rule
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import ANYTHING, VOCABULARY, Axis, Vocabulary
from policyengine.support.bits import positions, union

MOST_ITEMS = 3
MOST_TRIED = 300

_EASIEST_FIRST: Sequence[Axis] = ("purpose", "recipient", "data")
_INDISPENSABLE = VOCABULARY.sought("purpose", ["current"]) | VOCABULARY.sought("recipient", ["ours"])
_OWED_TO_THE_LAW = frozenset(["legal_actions", "authorities"])


class SmallestChange(NamedTuple):
    """`items` is empty if no small change will do or, unless the search was `complete`, none was found."""

    items: tuple[Struck, ...] = ()
    complete: bool = True
    entailed: tuple[Struck, ...] = ()
    """The data and recipients that must go too, where a statement loses its last purpose."""


def is_indispensable(name: str) -> bool:
    """Without this purpose or recipient there is no service left."""
    return name in _INDISPENSABLE


def _strikable(term: Term, said: Name, vocabulary: Vocabulary) -> Struck | None:
    names = said.names if isinstance(said, Broad) else (said,)
    if ANYTHING in names or not all(vocabulary.knows(term.axis, name) for name in names):
        return None
    if any(map(is_indispensable, names)):
        return None
    if said == "cookie" and len(term.said) > 1:
        # It is the vessel for the term's other data, and all that a compact policy is about.
        return None
    return Struck(term.axis, said.words if isinstance(said, Broad) else vocabulary.label(said), names)


def _out_of_reach(items: Collection[Struck]) -> Iterator[Struck]:
    """No service can refuse a court, and to give up most of the data that it names is no small change."""
    data = [item for item in items if item.axis == "data"]
    most = max(MOST_ITEMS, len(data) // 2)
    wide = [item for item in data if len(item.names) > most]
    sweeping = {item.words for item in wide if _count_within(item, data) > most}
    return (item for item in items if item.words in sweeping or _OWED_TO_THE_LAW.issuperset(item.names))


def _count_within(wide: Struck, data: Iterable[Struck]) -> int:
    """How many of the others would go with it."""
    covered = set(wide.names)
    return len([item for item in data if item.words != wide.words and not covered.isdisjoint(item.names)])


def _items_under(derivation: Derivation) -> Callable[[Term], list[tuple[Struck | None, int]]]:
    @lru_cache(maxsize=4096)
    def items_of(term: Term) -> list[tuple[Struck | None, int]]:
        """Each of a term's names, or broad words, with the inputs that it allows. None cannot be struck out."""
        items = [_strikable(term, said, derivation.catalogue.vocabulary) for said in term.said]
        return list(zip(items, derivation.inputs.of_said(term), strict=True))

    return items_of


def _with_only(statement: Statement, axis: Axis, name: str) -> Statement:
    group = shared_group(axis, terms_for(axis, name))
    children = [group if isinstance(it, Group) and it.axis == axis else it for it in statement.children]
    return Statement(children, statement.line)


def _names_on(axis: Axis, items: Iterable[Struck]) -> list[str]:
    return [name for item in items if item.axis == axis for name in item.names]


def smallest_change(arbiter: Arbiter, case: Case) -> SmallestChange:
    return _Search(arbiter, case, case.policy).run() if case.policy else SmallestChange()


class _Search:
    """A set of items is an integer with a bit for each."""

    def __init__(self, arbiter: Arbiter, case: Case, policy: Policy) -> None:
        self._arbiter = arbiter
        self._case = case
        self._policy = policy
        self._vocabulary = arbiter.catalogue.vocabulary
        self._items: dict[Struck, int] = {}
        self._failed: list[tuple[int, Iterable[int]]] = []
        """Sets that are not enough, each with its steps."""
        derivation = arbiter.derivation
        self._items_of = derivation.kept(_items_under)
        self._supplies = Supplies(derivation.inputs, policy.statements, self._supply)
        self._held = derivation.inputs.of(case.weights.held)
        self._charges = derivation.charges(self._held | self._supplies.inputs(0), case.weights.barrier)

    def _supply(self, terms: Iterable[Term]) -> Supply:
        items = self._items
        return [
            (items.setdefault(item, 1 << len(items)) if item else FIXED, allowed)
            for term in terms
            for item, allowed in self._items_of(term)
        ]

    def run(self) -> SmallestChange:
        for tried, struck in enumerate(self._candidates()):
            if tried == MOST_TRIED:
                return SmallestChange(complete=False)
            steps = self._steps(struck)
            if steps is None and self._holds_if_data_is_kept(struck):
                return SmallestChange(self._chosen(struck), entailed=self._entailed(self._chosen(struck)))
            self._failed.append((struck, self._items.values() if steps is None else steps))
        return SmallestChange()

    def _holds_if_data_is_kept(self, struck: int) -> bool:
        """A statement that loses its last recipient is dropped. But not to share data is not to stop collecting it."""
        chosen = self._chosen(struck)
        kept = self._kept(self._policy.statements, chosen, "recipient", "ours")
        return kept == self._policy.statements or self._passes(kept, chosen)

    def _entailed(self, chosen: Sequence[Struck]) -> tuple[Struck, ...]:
        """A statement that loses its last purpose is dropped too. Where that is what helps, the advice must say so."""
        unshared = self._kept(self._policy.statements, chosen, "recipient", "ours")
        kept = self._kept(unshared, chosen, "purpose", "current")
        if kept == unshared or self._passes(kept, chosen):
            return ()
        names = [name for item in chosen for name in item.names]
        orphans = (new.without(names, self._vocabulary) for old, new in zip(unshared, kept, strict=True) if old != new)
        terms = (term for orphan in orphans if orphan for term in (*orphan.data, *orphan.recipients))
        return tuple(dict.fromkeys(item for term in terms for item in self._told(term)))

    def _told(self, term: Term) -> Iterator[Struck]:
        """Even what could not be struck out by itself, except that the service gets the data."""
        for said in term.said:
            names = said.names if isinstance(said, Broad) else (said,)
            if not all(map(is_indispensable, names)):
                yield Struck(term.axis, wording.in_words(term.axis, said), names)

    def _kept(
        self, statements: Sequence[Statement], chosen: Sequence[Struck], axis: Axis, mildest: str
    ) -> tuple[Statement, ...]:
        """With the mildest term wherever all those on an axis are struck out."""
        if not (names := _names_on(axis, chosen)):
            return tuple(statements)
        return tuple(it if it.without(names, self._vocabulary) else _with_only(it, axis, mildest) for it in statements)

    def _passes(self, statements: Sequence[Statement], chosen: Sequence[Struck]) -> bool:
        names = (name for item in chosen for name in item.names)
        left = self._policy.replace(statements=statements).without(names, self._vocabulary)
        found = self._arbiter.assess(self._case._replace(policy=left))
        return found.verdict == "accept" or found.capped

    def _candidates(self) -> Iterator[int]:
        """The smallest and easiest first. Steps are followed only once every set of one size has failed."""
        ease = [_EASIEST_FIRST.index(item.axis) for item in self._items]
        barred = union([self._items[item] for item in _out_of_reach(self._items)])
        reached = {0}
        for size in range(MOST_ITEMS + 1):
            while self._failed:
                struck, steps = self._failed.pop()
                reached.update([struck | step for step in steps if not step & barred])
            sized = [struck for struck in reached if struck.bit_count() == size]
            yield from sorted(sized, key=lambda it: (sum(ease[at] for at in positions(it)), it))

    def _chosen(self, struck: int) -> tuple[Struck, ...]:
        return tuple(item for item, bit in self._items.items() if bit & struck)

    def _steps(self, struck: int) -> Iterable[int] | None:
        """Sets of items, one of which any sufficient change must add. None if this one is sufficient."""
        arbiter = self._arbiter
        if not arbiter.matcher.ever_accepts:
            inputs = self._held | self._supplies.inputs(struck)
            if needed := self._too_costly(inputs):
                return self._supplies.undoing(needed & inputs & ~self._held, struck)
            if not self._strict:
                return None
        if struck and self._screen and self._screen.rules_out(struck):
            return self._items.values()
        left = self._policy.without((name for item in self._chosen(struck) for name in item.names), self._vocabulary)
        found = arbiter.assess(self._case._replace(policy=left))
        if found.verdict == "accept" or found.capped:
            return None
        if found.rule and not arbiter.matcher.ever_accepts:
            if not arbiter.matcher.looks_at_policy(found.rule):
                return ()
            if not struck and (behind := arbiter.matcher.statements_behind(found.rule, self._policy)):
                return [1 << at for at in positions(self._supplies.parts(behind))]
        return self._items.values()

    @cached_property
    def _openings(self) -> Openings:
        return Openings(self._arbiter, self._case, self._policy)

    @cached_property
    def _strict(self) -> list[Rule]:
        return [rule for rule in self._openings.possible if not is_lenient(rule)]

    @cached_property
    def _screen(self) -> Screen | None:
        """None if a rule that is not about the policy may end the search sooner."""
        matcher = self._arbiter.matcher
        if matcher.ever_accepts or all(map(matcher.looks_at_policy, self._strict)):
            return Screen(self._openings, list(self._items), self._vocabulary)
        return None

    def _too_costly(self, inputs: int) -> int:
        """What the fewest clauses that are over the tolerance depend on. Nothing, if all together are within it."""
        is_satisfied, tolerance = self._arbiter.derivation.is_satisfied, self._case.weights.tolerance
        counted, total, needed = set(), 0.0, 0
        for price, number, action, needs in self._charges:
            if needs & inputs and action not in counted and is_satisfied(number, inputs):
                counted.add(action)
                total, needed = total + price, needed | needs
                if round(total, 9) > tolerance:
                    return needed
        return 0
