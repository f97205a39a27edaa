"""The small core that every rule is lowered to: not, all, any, some child, and five tests of one element.

`rules/asp/core.lp` says what it means.
"""

from collections.abc import Callable, Iterable, Iterator

from policyengine.inputs.address_patterns import is_about_punycode, url_patterns
from policyengine.model.basis import BASIS_TAG
from policyengine.model.diagnostics import InputError, error
from policyengine.model.elements import CHOICES, GROUP_TAGS, IMPLIED_TAGS, Choice
from policyengine.model.rules import (
    MAX_NESTING,
    TRUE,
    AllOf,
    AnyOf,
    BasisIs,
    ChoiceIs,
    Condition,
    Declares,
    Every,
    Has,
    KeptLonger,
    Not,
    Only,
    Rule,
    all_of,
    any_of,
    negation,
)
from policyengine.model.vocabulary import UNREADABLE, Axis
from policyengine.preferences.matching.evidence import PUNYCODE_KEYS
from policyengine.preferences.matching.subject import API_TAGS, SUBJECT, SUBJECT_TAGS, folded

MAX_CONDITIONS = 200_000

TOO_LARGE = error("too-large", f"the rules hold more than the limit of {MAX_CONDITIONS:,} conditions", "use fewer")
TOO_DEEP = error("too-deep", f"conditions are nested deeper than the limit of {MAX_NESTING}", "split the rule")

_NEED_NO_COVER = frozenset({"EXTENSION", "ACTION", BASIS_TAG, SUBJECT, *IMPLIED_TAGS.values()})
DATA_GROUPS = frozenset({GROUP_TAGS["data"], IMPLIED_TAGS["data"]})


class Some(Condition):
    """Some child with one of these tags (or, if `excluded`, with none of them) meets `part`."""

    tags: frozenset[str]
    part: Condition
    excluded: bool = False

    @property
    def inner(self) -> tuple[Condition, ...]:
        return (self.part,)


class Test(Condition):
    """A condition on an element alone."""


class Value(Test):
    """The attribute matches a pattern in which `*` is any run of characters."""

    key: str
    pattern: str


class Ref(Test):
    """The element's `ref` is this one, lies under it, or lies above it."""

    ref: str


class MayBe(Test):
    """The term may be one under these names or, if `outside`, one that is not.

    If `readable`, only those of the term's names that can be read count.
    """

    axis: Axis
    names: tuple[str, ...]
    outside: bool
    readable: bool


class Chosen(Test):
    """The user has one of these choices about the term."""

    choices: tuple[Choice, ...]


class Exceeds(Test):
    """The retention term is not known to end within this time."""

    minutes: int


def minutes(days: float) -> int:
    """Periods are compared in whole minutes, within the range of the solver's integers."""
    return round(min(days * 1440, 2**31 - 1))


def signed(condition: Condition, positive: bool = True) -> Iterator[tuple[Condition, bool]]:
    """Every part of a condition, and whether its being true helps the whole to be."""
    yield condition, positive
    for part in condition.inner:
        yield from signed(part, positive != isinstance(condition, Not))


def needs_a_datum(condition: Condition) -> bool:
    """Whether it is plain that a statement meets it only if one of its data meets some part of it."""
    return _needs(condition, _asks_a_data_group)


def _asks_a_data_group(part: Condition) -> bool:
    if not isinstance(part, Some) or part.excluded:
        return False
    return part.tags <= DATA_GROUPS and _needs(part.part, _asks_for_a_term)


def _asks_for_a_term(part: Condition) -> bool:
    if not isinstance(part, Some):
        return False
    return (part.tags == {"DATA"} and not part.excluded) or _needs(part.part, lambda test: isinstance(test, MayBe))


def _needs(condition: Condition, is_wanted: Callable[[Condition], bool]) -> bool:
    """Whether it is true only if some wanted part of it is."""
    match condition:
        case AllOf(parts):
            return any(_needs(part, is_wanted) for part in parts)
        case AnyOf(parts):
            return all(_needs(part, is_wanted) for part in parts)
    return is_wanted(condition)


def check_size(rules: Iterable[Rule]) -> None:
    """Refuses rules that are too many or too deep to compile, before any work is spent on them."""
    room = MAX_CONDITIONS
    for rule in rules:
        level, depth = [rule.condition], 0
        while level:
            room, depth = room - len(level), depth + 1
            if room < 0 or depth > MAX_NESTING:
                raise InputError((TOO_LARGE if room < 0 else TOO_DEEP).at(rule.source, rule.line))
            level = [part for condition in level for part in condition.inner]


def lower(condition: Condition) -> Condition:
    match condition:
        case Has(tag):
            return Some(frozenset([tag]), _matches(condition))
        case AllOf(parts):
            return _conjunction(map(lower, parts))
        case AnyOf(parts):
            return _disjunction(map(lower, parts))
        case Not(part):
            return negation(lower(part))
        case Declares(axis, names, outside, choices, readable):
            tests: list[Test] = [MayBe(axis, names, outside, readable)]
            if set(choices) != set(CHOICES):
                tests.append(Chosen(choices))
            return _some_term(axis, all_of(tests))
        case KeptLonger(days):
            return _some_term("retention", Exceeds(minutes(days)))
        case ChoiceIs(choices):
            return lower(any_of(_least_say(choice) for choice in choices))
        case BasisIs(words):
            return Some(frozenset([BASIS_TAG]), any_of(Value(word, "yes") for word in words))
        case Every(pattern):
            return Not(Some(frozenset([pattern.tag]), negation(_matches(pattern))))
        case Only(patterns):
            return Not(_uncovered(patterns))
    raise TypeError(f"not a condition of a rule: {condition!r}")


def _matches(pattern: Has) -> Condition:
    tests = [_attribute(pattern.tag, key, value) for key, value in pattern.attributes]
    return _conjunction([*tests, lower(pattern.part)])


def _attribute(tag: str, key: str, value: str) -> Condition:
    if (tag, key) == ("DATA", "ref") and "*" not in value:
        return Ref(value)
    if tag == "REQUEST" and key in PUNYCODE_KEYS:
        patterns = url_patterns(value) if key == "uri" else [value]
        return any_of(Value(PUNYCODE_KEYS[key] if is_about_punycode(each) else key, each) for each in patterns)
    if tag in API_TAGS:
        # One that cannot be read may be any.
        return AnyOf((Value(key, folded(value)), Value(key, UNREADABLE)))
    if tag in SUBJECT_TAGS:
        return Value(key, folded(value))
    return Value(key, value)


def _least_say(choice: Choice) -> Condition:
    def some_part_within(choices: tuple[Choice, ...]) -> Condition:
        return all_of(Declares(axis, (), outside=True, choices=choices) for axis in ("data", "purpose", "recipient"))

    always, at_most_opt_out = some_part_within(("always",)), some_part_within(("always", "opt-out"))
    return {"always": always, "opt-out": AllOf((at_most_opt_out, Not(always))), "opt-in": Not(at_most_opt_out)}[choice]


def _some_term(axis: Axis, test: Condition) -> Condition:
    return Some(frozenset([GROUP_TAGS[axis], IMPLIED_TAGS[axis]]), Some(frozenset(), test, excluded=True))


def _uncovered(patterns: Iterable[Has]) -> Condition:
    by_tag: dict[str, list[Condition]] = {}
    for pattern in patterns:
        if pattern.tag not in _NEED_NO_COVER:
            by_tag.setdefault(pattern.tag, []).append(_matches(pattern))
    unmatched = [
        Some(frozenset([tag]), negation(_disjunction(ways))) for tag, ways in by_tag.items() if TRUE not in ways
    ]
    return _disjunction([Some(_NEED_NO_COVER.union(by_tag), TRUE, excluded=True), *unmatched])


def _disjunction(parts: Iterable[Condition]) -> Condition:
    """`any_of`, with "some child is a, or some child is b" folded into "some child is a or b"."""
    whole = any_of(parts)
    if type(whole) is not AnyOf:
        return whole
    rest: list[Condition] = []
    bare_tags: set[str] = set()
    by_tags: dict[tuple[frozenset[str], bool], list[Condition]] = {}
    for part in whole.parts:
        if type(part) is not Some:
            rest.append(part)
        elif part.part == TRUE and not part.excluded:
            bare_tags |= part.tags
        else:
            by_tags.setdefault((part.tags, part.excluded), []).append(part.part)
    folded = [Some(tags, _disjunction(ways), excluded) for (tags, excluded), ways in by_tags.items()]
    if bare_tags:
        folded.append(Some(frozenset(bare_tags), TRUE))
    return any_of([*rest, *folded])


def _conjunction(parts: Iterable[Condition]) -> Condition:
    whole = all_of(parts)
    denied = [part.part for part in whole.inner if type(part) is Not]
    if type(whole) is not AllOf or len(denied) < 2:
        return whole
    return all_of([*(part for part in whole.parts if type(part) is not Not), negation(_disjunction(denied))])
