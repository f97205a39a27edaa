"""Writes the options that the solver picked as a declaration, and reads it back as any other."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import yaml
from lxml import etree

from policyengine.authoring.subjects import Traits, as_traits, with_traits
from policyengine.authoring.universe import AXIS_OF, FrameOption
from policyengine.formats import read
from policyengine.inputs.markup import XmlElement
from policyengine.model.base_schema import BASE_SCHEMA
from policyengine.model.elements import IMPLIED_TAGS, TEXT, Element, Term
from policyengine.model.policy import Policy
from policyengine.model.statement import ClaimedBasis
from policyengine.preferences.appel.writer import P3P_NAMESPACE
from policyengine.preferences.matching.subject import SUBJECT
from policyengine.preferences.text.writer import written_tag
from policyengine.support.frozen import FrozenMap
from policyengine.support.periods import spell_days

_KEYS = {"data": "data", "purpose": "purposes", "recipient": "recipients", "retention": "retention"}


class Filled(NamedTuple):
    """An element of the frame, as the solver filled it."""

    tag: str
    options: Sequence[FrameOption]
    children: Sequence["Filled"]

    def inside(self, tag: str) -> Iterator["Filled"]:
        return (child for child in self.children if child.tag == tag)


class Witness(NamedTuple):
    """A declaration, or none, and the request that it comes with."""

    text: str | None = None
    policy: Policy | None = None
    url: str | None = None
    third_party: bool = False
    traits: Traits = FrozenMap()
    """What is being judged, under the keys of a test case. `policy` has them already."""
    site: str | None = None
    resource: str | None = None

    @property
    def request(self) -> dict[str, Any]:
        """As the engine's methods take it."""
        return {"url": self.url, "third_party": self.third_party, "site": self.site, "resource": self.resource}

    def to_dict(self) -> dict[str, Any]:
        return {"witness": self.text, **self.request, "subject": dict(self.traits)}


def witness(root: Filled, native: bool) -> Witness:
    options = [option for group in root.inside("REQUEST-GROUP") for option in group.options]
    url, third_party = next((option.written for option in options if not option.attribute), (None, False))
    context = {key: value for option in options if option.attribute for key, value in option.element.attributes.items()}
    text = next((_native(policy) if native else _p3p(policy) for policy in root.inside("POLICY")), None)
    traits = as_traits((option.element.tag, option.written) for each in root.inside(SUBJECT) for option in each.options)
    policy = with_traits(read(text.encode(), source="witness")[0] if text else None, traits)
    return Witness(text, policy, url, third_party, traits, **context)


def _native(policy: Filled) -> str:
    fields: dict[str, Any] = {
        key: value for option in policy.options for key, value in option.element.attributes.items()
    }
    for access in policy.inside("ACCESS"):
        fields["access"] = written_tag(access.options[0].element.tag, "ACCESS")
    for group in policy.inside("DISPUTES-GROUP"):
        fields["disputes"] = [option.element.attributes["resolution-type"] for option in group.options]
    fields["statements"] = list(map(_native_statement, policy.inside("STATEMENT")))
    return yaml.safe_dump(fields, default_flow_style=None, sort_keys=False)


def _native_statement(statement: Filled) -> dict[str, Any]:
    fields: dict[str, Any] = {"data": []}
    choices = set()
    for group in statement.children:
        choices |= {option.element.choice for option in group.options if isinstance(option.element, Term)}
        names = [option.written for option in group.options]
        if group.tag == "RETENTION":
            fields["retention"] = names[0] if isinstance(names[0], str) else spell_days(names[0])
        elif group.tag not in IMPLIED_TAGS.values():
            fields[_KEYS[AXIS_OF[group.tag]]] = names
    if optional := choices - {"always"}:
        fields["choice"] = optional.pop()
    for option in statement.options:
        if isinstance(option.element, ClaimedBasis):
            fields["basis"] = list(option.element.basis.words)
    return fields


def _p3p(policy: Filled) -> str:
    root = etree.Element("POLICY", xmlns=P3P_NAMESPACE)
    _fill(root, policy)
    return etree.tostring(root, encoding="unicode", pretty_print=True)


def _fill(xml: XmlElement, filled: Filled) -> None:
    for option in filled.options:
        element = option.element
        if option.attribute:
            xml.attrib.update(dict(element.attributes))
        elif isinstance(element, Term) and element.axis == "data":
            categories = [Element("CATEGORIES", map(Element, option.written))] if option.written else []
            _append(xml, Element("DATA", categories, element.attributes))
        else:
            _append(xml, element)
    for child in filled.children:
        if child.tag not in IMPLIED_TAGS.values():
            _fill(etree.SubElement(xml, child.tag), child)


def _append(parent: XmlElement, element: Element) -> None:
    if element.tag == TEXT:
        parent.text = element.attributes["text"]
        return
    attributes = {
        key: value.removeprefix(BASE_SCHEMA)
        for key, value in element.attributes.items()
        if (key, value) not in (("required", "always"), ("optional", "no")) or element.tag == "EXTENSION"
    }
    xml = etree.SubElement(parent, written_tag(element.tag, str(parent.tag)), attributes)
    for child in element.children:
        _append(xml, child)
