"""P3P 1.0 and 1.1 policies."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from policyengine.formats.p3p import extensions as p3p_extensions
from policyengine.formats.p3p import terms as p3p_terms
from policyengine.formats.p3p.checks import NO_ACCESS, NO_STATEMENT, TEST_POLICY, complete, merged
from policyengine.formats.p3p.shortcuts import Shortcuts
from policyengine.formats.p3p.terms import NO_SCHEMA, VALUES, Schema, check_value, value_name
from policyengine.inputs.document import Document
from policyengine.inputs.markup import MAX_DEPTH, TOO_DEEP, XmlElement, local_attributes, local_name, parse_xml, texts
from policyengine.model.base_schema import BASE_SCHEMA
from policyengine.model.diagnostics import Diagnostic, Faults, InputError, error, quote, suggest, warning
from policyengine.model.elements import GROUP_TAGS, NO_ATTRIBUTES, TEXT, Element, Group, Term
from policyengine.model.policy import Policy
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import Axis

CHILDREN: Mapping[str, Iterable[str]] = {
    "POLICY": ("TEST", "ENTITY", "ACCESS", "DISPUTES-GROUP", "STATEMENT", "EXPIRY", "DATASCHEMA"),
    "STATEMENT": ("CONSEQUENCE", "NON-IDENTIFIABLE", "PURPOSE", "RECIPIENT", "RETENTION", "DATA-GROUP"),
    "ENTITY": ("DATA-GROUP",),
    "DATA-GROUP": ("DATA",),
    "DATA": ("CATEGORIES",),
    "DISPUTES-GROUP": ("DISPUTES",),
    "DISPUTES": ("LONG-DESCRIPTION", "IMG", "REMEDIES"),
    "DATASCHEMA": ("DATA-DEF", "DATA-STRUCT"),
    "DATA-DEF": ("CATEGORIES", "LONG-DESCRIPTION"),
    "DATA-STRUCT": ("CATEGORIES", "LONG-DESCRIPTION"),
}
"""The elements that P3P allows inside each, besides `EXTENSION` and the values in `VALUES`."""

_STRUCTURE = {
    "META",
    "POLICIES",
    "EXTENSION",
    *CHILDREN,
    *(tag for tags in CHILDREN.values() for tag in tags),
}
_USE_AXES: Mapping[str, Axis] = {tag: axis for axis, tag in GROUP_TAGS.items() if axis != "data"}
_NO_DOCUMENT = Document(b"")
_ROOTS = ("POLICY", "POLICIES", "META")
_NO_POLICY = error(
    "no-policy",
    "there is no POLICY in it",
    "a reference file only points to policies: give the file that its POLICY-REF names",
)
_POLICY_TAG = re.compile(r"[<:](?i:POLICY)[\s/>]")
_SIGNS = r"(?i)P3Pv1|/P3P|<(?:\w+:)?(?:DATA-GROUP|NON-IDENTIFIABLE|POLICY-REF|RECIPIENT|(?-i:STATEMENT|POLICIES))\b"


@lru_cache(maxsize=4096)
def structural_tag(tag: Any) -> str:
    """A tag without its namespace (all of P3P's count as one), and in P3P's letter case if it is P3P's."""
    name = str(tag).rpartition("}")[2]
    return name.upper() if name.upper() in _STRUCTURE else name


def _tag(xml: XmlElement) -> str:
    return structural_tag(xml.tag)  # type: ignore[arg-type]


def recognises(document: Document) -> bool:
    """Other languages have a `policy` or a `META` too, so those need a further sign."""
    if (root := document.root_tag).upper() not in _ROOTS:
        return False
    if root.upper() != "POLICY" and not _POLICY_TAG.search(document.loose_text):
        try:
            line = document.xml.sourceline
        except InputError:
            return root == "POLICIES" or bool(re.search(_SIGNS, document.loose_text))
        raise document.failure(_NO_POLICY, line)
    return root in ("POLICY", "POLICIES") or bool(re.search(_SIGNS, document.loose_text))


def read(document: Document) -> list[Policy]:
    policies = [_PolicyReader(document, schema).read(xml) for xml, schema in _find(document.xml, NO_SCHEMA)]
    if not policies:
        raise document.failure(_NO_POLICY, document.xml.sourceline)
    return policies


def _find(xml: XmlElement, schema: Schema) -> Iterator[tuple[XmlElement, Schema]]:
    tag = _tag(xml)
    if tag not in _ROOTS:
        return
    if defined := [each for group in xml.iterchildren("{*}DATASCHEMA") for each in _definitions(group)]:
        schema = Schema(defined)
    if tag == "POLICY":
        yield xml, schema
    else:
        for child in xml:
            yield from _find(child, schema)


def _definitions(xml: XmlElement) -> Iterator[tuple[str, frozenset[str]]]:
    """Each `DATA-DEF` with its categories, and the fields that it takes from a `DATA-STRUCT`."""
    found: dict[str, list[tuple[str, str, frozenset[str]]]] = {"DATA-DEF": [], "DATA-STRUCT": []}
    for child in xml:
        attributes = local_attributes(child)
        entry = attributes.get("name", ""), attributes.get("structref", "").removeprefix("#")
        found.get(_tag(child), []).append((*entry, frozenset(map(value_name, _categories(child)))))
    fields: dict[str, list[tuple[str, frozenset[str]]]] = {}
    for name, _, categories in found["DATA-STRUCT"]:
        structure, _, field = name.partition(".")
        fields.setdefault(structure, []).append((field, categories))
    for name, structure, categories in found["DATA-DEF"]:
        yield name, categories
        if not categories and structure in fields:
            inherited = [categories for _, categories in fields[structure]]
            yield name, frozenset().union(*inherited) if all(inherited) else frozenset()


def _categories(xml: XmlElement) -> tuple[str, ...]:
    lists = (child for child in xml if _tag(child) == "CATEGORIES")
    return tuple(local_name(value) for values in lists for value in values if _tag(value) != "EXTENSION")


def _read_alone(parent: str, written: str) -> Element | None:
    """What has no fault here means the same in any policy: a ref that needs the policy's own schema is a fault."""
    try:
        return _PolicyReader(_NO_DOCUMENT, NO_SCHEMA).part_alone(parse_xml(written.encode(), ""), parent)
    except ValueError:
        return None


_SHORTCUTS = Shortcuts(_read_alone)


class _PolicyReader:
    def __init__(self, document: Document, schema: Schema) -> None:
        self._document = document
        self._schema = schema
        self._faults = Faults()
        self._implied: list[Element] = []

    def _note(self, faults: Iterable[Diagnostic], xml: XmlElement) -> None:
        self._faults.extend(fault.at(self._document.source, xml.sourceline) for fault in faults)

    def part_alone(self, xml: XmlElement, parent: str) -> Element | None:
        part = self._part_in_full(xml, _tag(xml), parent, BASE_SCHEMA)
        return None if self._faults or self._implied else part.as_shared()

    def _part(self, xml: XmlElement, tag: str, parent: str, base: str = BASE_SCHEMA) -> Element:
        """A child of a policy, statement or data group."""
        known = _SHORTCUTS.part(xml, tag, parent) if base == BASE_SCHEMA else None
        return known or self._part_in_full(xml, tag, parent, base)

    def _part_in_full(self, xml: XmlElement, tag: str, parent: str, base: str) -> Element:
        match parent, tag:
            case "STATEMENT", "DATA-GROUP":
                return self._data(xml)
            case "DATA-GROUP", "DATA":
                return self._datum(xml, base)
            case "STATEMENT", _ if tag in _USE_AXES:
                return self._uses(xml, _USE_AXES[tag])
        return self._other(xml, parent)

    def read(self, xml: XmlElement) -> Policy:
        statements, details, tags = [], [], set()
        for child in xml:
            if (tag := _tag(child)) == "STATEMENT":
                statements.append(self._statement(child))
            else:
                details.append(self._part(child, tag, "POLICY"))
                tags.add(tag)
        attributes = local_attributes(xml)
        if not statements:
            self._note([NO_STATEMENT], xml)
        elif "ACCESS" not in tags:
            self._note([NO_ACCESS], xml)
        return Policy(
            statements,
            name=attributes.get("name"),
            source=self._document.source,
            format="p3p",
            details=details if len(tags) == len(details) else merged(details),
            attributes=attributes,
            diagnostics=self._faults,
        )

    def _statement(self, xml: XmlElement) -> Statement:
        children = _SHORTCUTS.statement_parts(xml) or self._any_children(xml)
        statement, faults = complete(children, xml.sourceline)
        if faults:
            self._note(faults, xml)
        return statement

    def _any_children(self, statement: XmlElement) -> list[Element]:
        self._implied = []
        children = [self._part(child, _tag(child), "STATEMENT") for child in statement]
        if len({child.tag for child in children}) < len(children):
            children = merged(children)
        return children + self._implied

    def _data(self, xml: XmlElement) -> Element:
        attributes = local_attributes(xml) if xml.keys() else NO_ATTRIBUTES
        base = attributes.get("base", BASE_SCHEMA)
        parts = [self._part(child, _tag(child), "DATA-GROUP", base) for child in xml]
        terms = [part for part in parts if type(part) is Term]
        others = () if len(terms) == len(parts) else tuple(part for part in parts if type(part) is not Term)
        return Group("data", tuple(terms), others, attributes)

    def _datum(self, xml: XmlElement, base: str) -> Term:
        attributes = local_attributes(xml)
        ref, optional = attributes.get("ref", ""), attributes.get("optional")
        term, faults = p3p_terms.datum(ref, optional, _categories(xml), base, self._schema)
        self._note(faults, xml)
        return self._with_content(term, xml)

    def _uses(self, xml: XmlElement, axis: Axis) -> Group:
        terms, others = [], []
        for child in xml:
            if _tag(child) == "EXTENSION":
                others.append(self._other(child, GROUP_TAGS[axis]))
            else:
                term, faults = p3p_terms.use(axis, _tag(child), local_attributes(child).get("required"))
                self._note(faults, child)
                terms.append(self._with_content(term, child))
        return Group(axis, tuple(terms), tuple(others))

    def _with_content(self, term: Term, xml: XmlElement) -> Term:
        """A term with the text or description that this policy wrote inside it."""
        inside = [self._checked(child, _tag(xml)) for child in xml if _tag(child) != "CATEGORIES"] + _text_elements(xml)
        if not inside:
            return term
        whole = Element(term.tag, [*term.children, *inside], term.attributes)
        return Term(whole, term.axis, term.names, term.choice, days=term.days, shared=False)

    def _other(self, xml: XmlElement, parent: str) -> Element:
        element = self._checked(xml, parent)
        if element.tag == "EXTENSION":
            self._implied += p3p_extensions.implied_groups(element, self._schema)
        elif element.tag == "TEST":
            self._note([TEST_POLICY], xml)
        return element

    def _checked(self, xml: XmlElement, parent: str, depth: int = 4) -> Element:
        """Any other element. `parent` stays EXTENSION all the way down one, since anything may stand there."""
        if depth > MAX_DEPTH:
            raise self._document.failure(TOO_DEEP, xml.sourceline)
        tag = _tag(xml)
        if parent in VALUES and tag != "EXTENSION":
            self._note(check_value(parent, tag, "it promises nothing"), xml)
            tag = value_name(tag)
        elif parent in CHILDREN and tag != "EXTENSION" and tag not in CHILDREN[parent]:
            self._note([_misplaced(tag, parent)], xml)
        attributes = local_attributes(xml)
        if "ref" in attributes:
            attributes["ref"] = "#".join(p3p_terms.split_ref(attributes["ref"], BASE_SCHEMA))
        if tag == "DATA":
            attributes.setdefault("optional", "no")
        if len(xml):
            inner = parent if parent == "EXTENSION" else tag
            children = [self._checked(child, inner, depth + 1) for child in xml] + _text_elements(xml)
        else:
            text = " ".join((xml.text or "").split())
            children = [Element(TEXT, (), {"text": text})] if text else []
        element = Element(tag, children, attributes)
        if tag == "EXTENSION":
            self._note(p3p_extensions.check_mandatory(element), xml)
        return element


def _text_elements(xml: XmlElement) -> list[Element]:
    return [Element(TEXT, (), {"text": text}) for text in texts(xml)]


def _misplaced(tag: str, parent: str) -> Diagnostic:
    """Where it might have held a practice, an element that P3P does not allow leaves the meaning open."""
    severity = error if parent in ("POLICY", "STATEMENT", "DATA-GROUP", "DATA") else warning
    return severity("unknown-element", f"{quote(tag)} cannot stand in {parent}", suggest(tag, CHILDREN[parent]))
