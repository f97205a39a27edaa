"""All policies at once: a frame of elements, and the options that each may be filled with.

The analyser looks at the frame in two ways. To find a witness, it picks options that some real declaration can have
together. To prove that there is none, it allows more than declarations can do: what rules in the text language see
of a statement is picked apart from what APPEL sees, and a condition that the options do not exhaust may be anything.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import islice, product
from typing import Any, Literal, NamedTuple

from policyengine.authoring.examples import FRESH, MOST_EXAMPLES, instance, instances, ways_to_meet
from policyengine.authoring.subjects import SubjectOptions
from policyengine.formats.p3p import terms as p3p_terms
from policyengine.formats.p3p.terms import VALUES, Schema, p3p_spelling
from policyengine.model.base_schema import BASE_REFS, BASE_SCHEMA
from policyengine.model.basis import BASES, BASIS_TAG
from policyengine.model.diagnostics import InputError
from policyengine.model.elements import CHOICES, GROUP_TAGS, IMPLIED_TAGS, Choice, Element, Term, period, terms_for
from policyengine.model.rules import RESOURCES, TRUE, AllOf, Condition, Not
from policyengine.model.statement import claimed
from policyengine.model.vocabulary import ANYTHING, AXES, VOCABULARY, Axis, Vocabulary
from policyengine.preferences.matching import evidence
from policyengine.preferences.matching.core import Chosen, Exceeds, MayBe, Ref, Some, Test, Value
from policyengine.preferences.matching.element_tests import ref_ancestry
from policyengine.preferences.matching.subject import SUBJECT
from policyengine.preferences.matching.wildcards import Wildcards

ROOT = "EVIDENCE"
FRAME: dict[str, tuple[str, ...]] = {
    ROOT: ("POLICY", "REQUEST-GROUP", SUBJECT),
    "POLICY": ("ACCESS", "DISPUTES-GROUP", "STATEMENT"),
    "STATEMENT": (*GROUP_TAGS.values(), *IMPLIED_TAGS.values()),
}
"""The elements whose presence the solver decides, inside each other. All else is an option, taken whole."""

AXIS_OF: dict[str, Axis] = {tags[axis]: axis for tags in (GROUP_TAGS, IMPLIED_TAGS) for axis in AXES}

_IS_SIMPLE: dict[str, Callable[[str], bool]] = {
    "host": lambda pattern: "*" not in pattern[1:],
    "uri": lambda pattern: "*" not in pattern[:-1],
}
_UNREMARKABLE = ("page_views", "current", "ours", "stated_purpose")
_UNREADABLE = "illegible"
_RESOLUTIONS = ("service", "independent", "court", "law")

Format = Literal["native", "p3p"]


class FrameOption(NamedTuple):
    """A child of a frame element or, if `attribute`, one of its attributes."""

    element: Element
    formats: tuple[Format, ...] = ("native", "p3p")
    written: Any = None
    """What a declaration says to get it, where the element does not show that."""
    attribute: bool = False
    size: int = 1
    kept: bool = False
    """It is asked for by name, so no other option that behaves the same may stand in for it."""

    def weight(self) -> int:
        """What a witness is charged for it. Where it makes no difference, the least remarkable term is picked."""
        unremarkable = isinstance(self.element, Term) and self.element.names[0] in _UNREMARKABLE
        return 2 * self.size - 1 if unremarkable else 2 * self.size


def atoms(condition: Condition) -> Iterator[Some | Test]:
    """The parts of a core condition that are about its own element."""
    if isinstance(condition, Some | Test):
        yield condition
    else:
        for part in condition.inner:
            yield from atoms(part)


def reaches(condition: Some, tag: str) -> bool:
    return (tag in condition.tags) != condition.excluded


def is_about_terms(atom: Condition) -> bool:
    """Whether this is about what a term means, as the text language is, rather than how P3P writes it."""
    return any(isinstance(test, MayBe | Chosen | Exceeds) for test in atom.walk())


def _is_about_basis(atom: Some | Test) -> bool:
    return isinstance(atom, Some) and not atom.excluded and atom.tags == {BASIS_TAG}


class Universe:
    """The options that it takes to tell apart all that some conditions can."""

    def __init__(self, conditions: Iterable[Condition], vocabulary: Vocabulary, with_choices: bool) -> None:
        self._vocabulary = vocabulary
        self.asked: dict[str, dict[Some | Test, None]] = defaultdict(dict)
        """The atoms that the rules ask of each frame element."""
        for condition in conditions:
            self._ask(condition, ROOT)
        self._with_choices = with_choices or any(map(_about_choice, self._tests(*AXIS_OF)))
        self._patterns: dict[str, list[str]] = defaultdict(list)
        for test in dict.fromkeys(self._tests("REQUEST-GROUP")):
            if isinstance(test, Value):
                self._patterns[test.key].append(test.pattern)
        self._subject = SubjectOptions(self.asked[SUBJECT])
        self.options = cache(lambda tag: list(self._build_options(tag)))

    def _ask(self, condition: Condition, tag: str) -> None:
        for atom in atoms(condition):
            if atom not in self.asked[tag]:
                self.asked[tag][atom] = None
                for child in FRAME.get(tag, ()):
                    if isinstance(atom, Some) and reaches(atom, child):
                        self._ask(atom.part, child)

    def _tests(self, *tags: str) -> Iterator[Test]:
        return (part for tag in tags for atom in self.asked[tag] for part in atom.walk() if isinstance(part, Test))

    def choices_on(self, axis: Axis) -> tuple[Choice, ...]:
        return CHOICES if self._with_choices and axis != "retention" else ("always",)

    def _build_options(self, tag: str) -> Iterator[FrameOption]:
        if tag == "REQUEST-GROUP":
            yield from self._requests()
        elif tag == SUBJECT:
            yield from (FrameOption(child, written=value) for child, value in self._subject)
        elif tag == "ACCESS":
            yield from (FrameOption(Element(value)) for value in sorted(VALUES[tag]))
        elif tag == "DISPUTES-GROUP":
            yield from (FrameOption(Element("DISPUTES", (), {"resolution-type": kind})) for kind in _RESOLUTIONS)
            yield FrameOption(Element("DISPUTES"), ("p3p",))
        elif tag == "STATEMENT" and any(map(_is_about_basis, self.asked[tag])):
            yield from (FrameOption(claimed(basis), ("native",), basis, size=len(basis.words)) for basis in BASES)
        elif tag in AXIS_OF:
            yield from self.native_terms(AXIS_OF[tag])
            yield from self._p3p_data() if tag == "DATA-GROUP" else self._p3p_uses(AXIS_OF[tag])
        if tag not in (ROOT, "REQUEST-GROUP", SUBJECT):
            yield from self._examples(tag)

    def _requests(self) -> Iterator[FrameOption]:
        hosts = [
            f"{FRESH}.example",
            f"{FRESH}.invalid",
            *instances(self._patterns["host"] + self._patterns["punycode-host"]),
        ]
        hosts = [f"[{host}]" if ":" in host else host for host in hosts]
        urls = [f"https://{host}/" for host in hosts]
        for url in ["http://" + hosts[0], "ftp://" + hosts[0], *instances(self._patterns["uri"])]:
            url = url.removeprefix(f"{FRESH}://")
            urls += [url] if "://" in url else [f"https://{url}", f"http://{url}"]
        if self._patterns["host"] and self._patterns["uri"]:
            paths = [url.split("/", 3)[-1] for url in urls[len(hosts) :] if url.count("/") > 2]
            urls += islice((f"https://{host}/{path}" for host in hosts for path in paths), MOST_EXAMPLES**2)
        for url, third_party in product(urls, (False, True)):
            try:
                request = evidence.request(url, third_party).children[0]
            except InputError:
                continue
            yield FrameOption(request, written=(request.attributes["uri"], third_party), size=2 if third_party else 1)
        yield FrameOption(evidence.request(None, third_party=True).children[0], written=(None, True), size=3)
        for key, values in (
            ("site", self._patterns["site"]),
            ("resource", RESOURCES if self._patterns["resource"] else ()),
        ):
            yield from (FrameOption(Element("REQUEST-GROUP", (), {key: value}), attribute=True) for value in values)

    def native_terms(self, axis: Axis) -> Iterator[FrameOption]:
        names = [name for name in (*self._vocabulary.terms[axis], ANYTHING) if not self._is_only_its_sources(name)]
        for choice, name in product(self.choices_on(axis), names):
            size = _size(choice, is_vague=name == ANYTHING or bool(self._sources(name)))
            yield FrameOption(terms_for(axis, name, choice)[0], ("native",), name, size=size, kept=name == ANYTHING)
        for choice in self.choices_on(axis):
            yield FrameOption(
                terms_for(axis, _UNREADABLE, choice)[0], ("native",), _UNREADABLE, size=_size(choice, faults=1)
            )
        if axis == "retention":
            limits = {test.minutes for test in self._tests("RETENTION") if isinstance(test, Exceeds)}
            bounds = {entry["up_to_days"] * 1440 for entry in VOCABULARY.terms[axis].values() if "up_to_days" in entry}
            for step, limit in product((0, 1440, 1), sorted(limits) + sorted(bounds)):
                if limit + step < 2**31:
                    yield FrameOption(period((limit + step) / 1440), ("native",), (limit + step) / 1440)

    def _sources(self, name: str) -> frozenset[str]:
        """What a declaration of an inferred unit may mean. Nothing, for any other name."""
        return self._vocabulary.expand("data", [name]) - {name} if name in self._vocabulary.extra_units else frozenset()

    def _is_only_its_sources(self, name: str) -> bool:
        """Whether no rule can tell an inferred unit from all of its sources together, which are options anyway."""
        if not (sources := self._sources(name)):
            return False
        return not any(name in sought or (outside and sources <= sought) for sought, outside in self._asked_of_data)

    @cached_property
    def _asked_of_data(self) -> set[tuple[frozenset[str], bool]]:
        tests = (test for test in self._tests(*AXIS_OF) if isinstance(test, MayBe) and test.axis == "data")
        return {(self._vocabulary.sought("data", test.names), test.outside) for test in tests}

    def _p3p_uses(self, axis: Axis) -> Iterator[FrameOption]:
        for choice, name in product(self.choices_on(axis), [*sorted(VALUES[axis.upper()]), FRESH + "-kind"]):
            term, faults = p3p_terms.use(axis, p3p_spelling(name), choice)
            yield FrameOption(term, ("p3p",), size=_size(choice, faults=len(faults)))

    def _p3p_data(self) -> Iterator[FrameOption]:
        named = [test.ref for test in self._tests("DATA-GROUP") if isinstance(test, Ref)]
        above = list(dict.fromkeys(parent for ref in named for parent in ref_ancestry(ref)))
        variable = [f"{BASE_SCHEMA}#{path}" for path in ("dynamic.miscdata", "dynamic.cookies", "dynamic")]
        foreign = [ref for ref in above if not ref.startswith(BASE_SCHEMA)]
        # Under each ref that a rule names, a policy may invent one more, in any category.
        open_refs = [*variable, *foreign, *(f"{ref}.{FRESH}" for ref in above), f"{BASE_SCHEMA}#{FRESH}"]
        categories = [(p3p_spelling(name),) for name in sorted(VALUES["CATEGORIES"])]
        # P3P's data is optional or not, with no opting out.
        for choice in (choice for choice in self.choices_on("data") if choice != "opt-out"):
            for ref in dict.fromkeys([*above, *(f"{BASE_SCHEMA}#{path}" for path in BASE_REFS)]):
                yield _datum(ref, choice, ())._replace(kept=ref in above and choice == "always")
            yield from (_datum(ref, choice, written) for ref in open_refs for written in [*categories, (), ("new",)])

    def _examples(self, tag: str) -> Iterator[FrameOption]:
        """Options built from what the rules ask, for whatever the standard ones leave out."""
        for atom in self.asked[tag]:
            if isinstance(atom, Value):
                formats: tuple[Format, ...] = ("native", "p3p") if atom.key == "device" else ("p3p",)
                yield FrameOption(Element(tag, (), {atom.key: instance(atom.pattern)}), formats, attribute=True)
            elif isinstance(atom, Some) and not self.exhausts(atom, tag):
                if atom.excluded and tag not in AXIS_OF:
                    yield FrameOption(Element("CONSEQUENCE" if tag == "STATEMENT" else "ENTITY"), ("p3p",))
                for child in (child for _, (child,) in ways_to_meet(atom) if child.tag not in FRAME.get(tag, ())):
                    if tag == "DATA-GROUP" and child.tag == "DATA":
                        written = tuple(p3p_spelling(name.tag) for each in child.children for name in each.children)
                        choice: Choice = "opt-in" if child.attributes.get("optional") == "yes" else "always"
                        yield _datum(child.attributes.get("ref", "#dynamic.miscdata"), choice, written)
                    elif tag not in AXIS_OF or child.tag == "EXTENSION":
                        yield FrameOption(child, ("p3p",), size=2)

    def exhausts(self, atom: Some | Test, tag: str) -> bool:
        """Whether every real element agrees on this atom with some choice of the options."""
        if tag == SUBJECT:
            return self._subject.exhausts(atom)
        if not isinstance(atom, Some):
            return isinstance(atom, Value) and not any(
                "*" in test.pattern for test in self.asked[tag] if isinstance(test, Value)
            )
        if tag == ROOT or _is_about_basis(atom):
            return True
        if tag in FRAME:
            return not atom.excluded and atom.tags <= set(FRAME[tag])
        if tag == "REQUEST-GROUP":
            return all(map(self._decidable, (part for part in atom.walk() if isinstance(part, Value))))
        if is_about_terms(atom):
            return True
        if "EXTENSION" in atom.tags and not atom.excluded:
            return False
        if tag == "DATA-GROUP":
            return not atom.excluded and _splits_by_category(atom.part)
        literal = all(
            isinstance(part, Value) and part.key in ("required", "resolution-type") and "*" not in part.pattern
            for part in atoms(atom.part)
        )
        return literal and (not atom.excluded or tag in AXIS_OF)

    def _decidable(self, test: Value) -> bool:
        return test.key == "third-party" or (test.key in self._covered_keys and _IS_SIMPLE[test.key](test.pattern))

    @cached_property
    def _covered_keys(self) -> set[str]:
        """Among patterns that are all suffixes, or all prefixes, a value matches what the narrowest of them implies.

        So the options cover a key if they show, for each such pattern, just what it implies.
        """
        covered = set()
        requests = [option.element.attributes for option in self.options("REQUEST-GROUP")]
        for key, is_simple in _IS_SIMPLE.items():
            simple = ["*", *filter(is_simple, self._patterns[key])]
            matching = Wildcards({pattern: [number] for number, pattern in enumerate(simple)}).matching
            shown = {matching(request[key]) for request in requests if key in request}
            if shown >= set(map(matching, simple)):
                covered.add(key)
        # A host and a URL depend on each other in ways that the options do not list.
        return covered - {"uri"} if self._patterns["host"] else covered


def _size(choice: Choice, is_vague: bool = False, faults: int = 0) -> int:
    """How much a term distracts the reader of a witness."""
    size = 1 if choice == "always" else 2
    if is_vague:
        size += 1
    return size + 3 * faults


def _about_choice(test: Test) -> bool:
    return isinstance(test, Chosen) or (isinstance(test, Value) and test.key in ("required", "optional"))


def _datum(ref: str, choice: Choice, categories: tuple[str, ...]) -> FrameOption:
    term, faults = p3p_terms.datum(ref, "no" if choice == "always" else "yes", categories, BASE_SCHEMA, Schema())
    return FrameOption(term, ("p3p",), categories, size=_size(choice, len(term.names) > 2, len(faults)))


def _splits_by_category(condition: Condition) -> bool:
    """Whether a datum with several categories meets this just when it would with one of them alone."""
    about_children = [part for part in condition.inner if any(isinstance(atom, Some) for atom in atoms(part))]
    match condition:
        case Some(tags, Some(_, part, False), False):
            return tags == {"CATEGORIES"} and part == TRUE
        case Some():
            return False
        case Value(key):
            return key != "ref"
        case Not() if about_children:
            return False
        case AllOf() if len(about_children) > 1:
            return False
    return all(map(_splits_by_category, condition.inner))
