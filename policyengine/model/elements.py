"""The elements of a declaration's tree, which has the shape of P3P, and the terms that are its leaves.

Rules match the tree; consequences are derived from its terms. Everything here is frozen, and compares by
identity: leaves are shared between policies, and the engine remembers what it found out about them.
"""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from functools import cache, lru_cache, partial
from typing import Literal, NamedTuple, Self

from policyengine.model.base_schema import BASE_REFS, BASE_SCHEMA
from policyengine.model.vocabulary import ANYTHING, AXES, VOCABULARY, Axis, Vocabulary
from policyengine.support.frozen import FrozenMap, FrozenSlots

Choice = Literal["always", "opt-out", "opt-in"]
CHOICES: tuple[Choice, ...] = ("always", "opt-out", "opt-in")

Clarity = Literal["named", "broad", "unreadable"]

TEXT = "#text"
"""The tag of an element that stands for a run of text, which is its attribute `text`."""

GROUP_TAGS: Mapping[Axis, str] = {
    "data": "DATA-GROUP",
    "purpose": "PURPOSE",
    "recipient": "RECIPIENT",
    "retention": "RETENTION",
}
IMPLIED_TAGS: Mapping[Axis, str] = {axis: f"IMPLIED-{axis.upper()}" for axis in AXES}
"""Groups for what a statement leaves unsaid, or says only in an extension. APPEL patterns do not see them."""

NO_ATTRIBUTES: Mapping[str, str] = FrozenMap()

_UNSTATED: Mapping[Axis, str] = {
    "data": "data that it does not name",
    "purpose": "purposes that it does not state",
    "recipient": "recipients that it does not state",
    "retention": "kept for a time that it does not state",
}


def _frozen(attributes: Mapping[str, str]) -> Mapping[str, str]:
    return attributes if type(attributes) is FrozenMap else FrozenMap(attributes)


class Element(FrozenSlots):
    """A node of the tree. A `shared` one may occur in many policies, so results for it are worth keeping."""

    __slots__ = ("attributes", "children", "shared", "tag")

    tag: str
    children: tuple["Element", ...]
    attributes: Mapping[str, str]
    shared: bool

    def __init__(
        self,
        tag: str,
        children: Iterable["Element"] = (),
        attributes: Mapping[str, str] = NO_ATTRIBUTES,
        shared: bool = False,
    ) -> None:
        self._thaw()
        self.tag = tag
        self.children = tuple(children)
        self.attributes = _frozen(attributes)
        self.shared = shared
        self._freeze()

    def as_shared(self) -> Self:
        twin = copy(self)
        object.__setattr__(twin, "shared", True)
        return twin

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def __repr__(self) -> str:
        return f"<{self.tag}{''.join(f' {key}={value!r}' for key, value in self.attributes.items())}>"


class Broad(NamedTuple):
    """Words that cover several terms, without saying which of them is meant."""

    words: str
    """As the user is told them, in place of any member."""
    names: tuple[str, ...]
    """All that the format's own definition of the words covers, and no more."""
    recorded_as: str | None = None
    """One name for it in a baseline or a diff, so that those do not change with our reading of the words."""


Name = str | Broad


class Term(Element):
    """One datum, purpose, recipient or retention of a statement. It may be any term under its `names`."""

    axis: Axis
    names: tuple[str, ...]
    broad: tuple[Broad, ...]
    """The words behind those of its names that the declaration does not give one by one."""
    named: tuple[str, ...]
    """The rest of its names."""
    said: tuple[Name, ...]
    """Both, as the declaration puts them."""
    foreign: tuple[str, ...]
    """Those of `named` that the built-in vocabulary lacks."""
    choice: Choice
    days: float | None
    declared: str | None
    """The vocabulary's name that was written, which may be that of a group."""
    linked: bool
    """The datum is tied to who the user is."""

    def __init__(
        self,
        element: Element,
        axis: Axis,
        names: Iterable[Name],
        choice: Choice = "always",
        *,
        days: float | None = None,
        declared: str | None = None,
        linked: bool = False,
        shared: bool = True,
        member: str | None = None,
    ) -> None:
        """With `member`, it stands for that one alone of what its broad words cover."""
        super().__init__(element.tag, element.children, element.attributes, shared)
        said = [_as_said(axis, name) for name in names]
        broad = tuple(name for name in said if isinstance(name, Broad))
        named = tuple(name for name in said if isinstance(name, str))
        covered = [member] if member else [name for each in broad for name in each.names]
        every = tuple(dict.fromkeys([*named, *covered]))
        vars(self).update(
            axis=axis,
            names=every,
            broad=broad,
            named=named,
            said=named + broad,
            foreign=tuple(name for name in named if not VOCABULARY.can_read(axis, name)),
            choice=choice,
            days=days,
            declared=declared,
            linked=linked,
        )

    def saying(self, names: Iterable[Name]) -> "Term":
        """The same term with other names."""
        return Term(self, self.axis, names, self.choice, days=self.days, linked=self.linked)

    def clarity(self, vocabulary: Vocabulary) -> Clarity:
        """It depends on the vocabulary, because an actions file may declare a unit that is otherwise unreadable."""
        if not all(vocabulary.can_read(self.axis, name) for name in self.foreign):
            return "unreadable"
        return "broad" if self.broad else "named"


def _as_said(axis: Axis, name: Name) -> Name:
    """A category, a group and `*` are broad."""
    if name == ANYTHING:
        return Broad(_UNSTATED[axis], (ANYTHING,))
    if isinstance(name, str) and VOCABULARY.knows(axis, name) and name not in VOCABULARY.terms[axis]:
        return Broad(VOCABULARY.label(name), (name,))
    return name


class Group(Element):
    """The element that holds a statement's terms of one axis."""

    __slots__ = ("axis", "terms")

    axis: Axis
    terms: tuple[Term, ...]

    def __init__(
        self,
        axis: Axis,
        terms: tuple[Term, ...],
        others: tuple[Element, ...] = (),
        attributes: Mapping[str, str] = NO_ATTRIBUTES,
        *,
        implied: bool = False,
    ) -> None:
        self._thaw()
        self.tag = IMPLIED_TAGS[axis] if implied else GROUP_TAGS[axis]
        self.children = terms + others
        self.attributes = _frozen(attributes)
        self.shared = axis != "data" and not others
        self.axis = axis
        self.terms = terms
        self._freeze()

    def with_terms(self, terms: tuple[Term, ...]) -> "Group":
        others, implied = self.children[len(self.terms) :], self.tag == IMPLIED_TAGS[self.axis]
        return Group(self.axis, terms, others, self.attributes, implied=implied)


@lru_cache(maxsize=4096)
def shared_group(axis: Axis, terms: tuple[Term, ...], implied: bool = False) -> Group:
    return Group(axis, terms, implied=implied)


@cache
def unstated(axis: Axis, choice: Choice = "always") -> Group:
    """The group that says that anything is possible on an axis."""
    return Group(axis, (Term(Element("unstated"), axis, [ANYTHING], choice),), implied=True)


@lru_cache(maxsize=4096)
def period(days: float) -> Term:
    """The retention term for a number of days."""
    name = VOCABULARY.retention_of(days)
    return Term(Element(name), "retention", [name], days=days)


@lru_cache(maxsize=4096)
def terms_for(axis: Axis, name: Name, choice: Choice = "always", linked: bool = False) -> tuple[Term, ...]:
    """A name as terms, in the form that P3P would give them. Broad words give one for each member."""
    declared = None
    if isinstance(name, Broad):
        members = [member for each in name.names for member in VOCABULARY.members(axis, each)]
    else:
        members = [name] if name in VOCABULARY.categories else VOCABULARY.members(axis, name)
        if axis in ("purpose", "recipient") and VOCABULARY.knows(axis, name):
            declared = name
    days = 0 if name == "no_retention" else None
    term = partial(Term, axis=axis, names=[name], choice=choice, days=days, declared=declared, linked=linked)
    return tuple(term(_element(axis, member, choice), member=member) for member in dict.fromkeys(members))


def _element(axis: Axis, name: str, choice: Choice) -> Element:
    """What APPEL sees of a term."""
    entry = VOCABULARY.terms[axis].get(name, {})
    if axis == "data" and name in VOCABULARY.categories:
        return data_element("dynamic.miscdata", [name], choice)
    if axis == "data":
        ref = entry.get("ref", "dynamic.miscdata")
        return data_element(ref, BASE_REFS[ref].categories or [entry.get("category", "other_category")], choice)
    if axis == "retention":
        return Element(name)
    seen_as = entry.get("within", entry.get("kind_of", name)) if entry else f"other_{axis}"
    return Element(seen_as, attributes={"required": choice})


def data_element(ref: str, categories: Iterable[str], choice: Choice, schema: str = BASE_SCHEMA) -> Element:
    """A `DATA` element with its defaults and categories filled in."""
    attributes = {"ref": f"{schema}#{ref}", "optional": "no" if choice == "always" else "yes"}
    listed = [Element(category) for category in sorted(categories)]
    return Element("DATA", [Element("CATEGORIES", listed)] if listed else (), attributes)
