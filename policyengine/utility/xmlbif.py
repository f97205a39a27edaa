"""Networks in XMLBIF: a variable for each action, whose outcomes are utilities."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from math import prod

import numpy as np
from lxml import etree

from policyengine.inputs.document import Document
from policyengine.inputs.markup import XmlElement, local_name
from policyengine.model.diagnostics import InputError, error, quote, suggest
from policyengine.model.vocabulary import canonical
from policyengine.utility.elimination import MAX_CELLS, Array, TooDenseError
from policyengine.utility.network import LOWEST_UTILITY, Network, Variable

_ROUNDING = 0.005
"""How far from 1 a row may sum, for tables printed to a few places."""

_MOST_PARENTS = 30


def read(document: Document) -> Network:
    """Raises `InputError` for a network that is malformed, or too dense to solve."""
    network = _NetworkReader(document).network()
    try:
        network.given({})
    except TooDenseError as failure:
        message = f"the network is too dense: at {quote(failure)}, solving it needs more than {MAX_CELLS:,} cells"
        raise document.failure(error("too-dense", message, "use fewer arcs or fewer outcomes")) from None
    return network


def write(network: Network) -> bytes:
    """Numbers are written in full, so that reading them back gives the same verdicts."""
    root = etree.Element("BIF", VERSION="0.3")
    body = etree.SubElement(root, "NETWORK")
    etree.SubElement(body, "NAME").text = "utilities"
    for name, variable in network.variables.items():
        xml = etree.SubElement(body, "VARIABLE", TYPE="nature")
        etree.SubElement(xml, "NAME").text = name
        for outcome in variable.outcomes.tolist():
            etree.SubElement(xml, "OUTCOME").text = repr(outcome)
    for name, variable in network.variables.items():
        xml = etree.SubElement(body, "DEFINITION")
        etree.SubElement(xml, "FOR").text = name
        for parent in variable.parents:
            etree.SubElement(xml, "GIVEN").text = parent
        etree.SubElement(xml, "TABLE").text = " ".join(map(repr, variable.table.ravel().tolist()))
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)


def _children(xml: XmlElement, *tags: str) -> Iterator[XmlElement]:
    return (child for child in xml if local_name(child).upper() in tags)


class _NetworkReader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._outcomes: dict[str, Array] = {}

    def _failure(self, xml: XmlElement, message: str, hint: str) -> InputError:
        return self._document.failure(error("bad-network", message, hint), xml.sourceline)

    def _only(self, xml: XmlElement, tag: str) -> XmlElement:
        found = list(_children(xml, tag))
        if len(found) != 1:
            raise self._failure(xml, f"{local_name(xml)} has {len(found)} {tag} elements", "XMLBIF needs exactly one")
        return found[0]

    def network(self) -> Network:
        body = self._only(self._document.xml, "NETWORK")
        declarations = {}
        for xml in _children(body, "VARIABLE"):
            name = canonical(self._only(xml, "NAME").text or "")
            if name in declarations:
                raise self._failure(xml, f"the variable {quote(name)} is declared twice", "remove one")
            declarations[name] = xml
            self._outcomes[name] = self._utilities(xml)
        if not declarations:
            raise self._failure(body, "the network has no VARIABLE", "declare one for each action")
        variables = {}
        for xml in _children(body, "DEFINITION", "PROBABILITY"):
            name = self._variable(self._only(xml, "FOR"))
            if name in variables:
                raise self._failure(xml, f"{quote(name)} has two tables", "remove one")
            variables[name] = self._definition(xml, name)
        for name, xml in declarations.items():
            if name not in variables:
                raise self._failure(xml, f"{quote(name)} has no table", "add a DEFINITION for it")
        try:
            TopologicalSorter({name: variable.parents for name, variable in variables.items()}).prepare()
        except CycleError as cycle:
            message = "the network has a cycle: " + " -> ".join(cycle.args[1])
            raise self._failure(declarations[cycle.args[1][0]], message, "remove one of these arcs") from None
        return Network({name: variables[name] for name in declarations})

    def _numbers(self, xml: XmlElement, words: list[str], noun: str, lowest: float = 0) -> Array:
        try:
            numbers = np.array([float(word) for word in words])
        except ValueError as failure:
            raise self._failure(xml, f"a {noun} is not a number: {str(failure)[-60:]}", "write it like 0.25") from None
        if not ((numbers >= lowest) & (numbers <= 1)).all():
            raise self._failure(xml, f"a {noun} lies outside {lowest:,} to 1", "scale the values to that range")
        return numbers

    def _utilities(self, xml: XmlElement) -> Array:
        # pgmpy writes 0.25 as 0_25, which Python would read as 25.
        words = [(outcome.text or "").strip().replace("_", ".") for outcome in _children(xml, "OUTCOME", "VALUE")]
        if not words:
            raise self._failure(xml, "the variable has no OUTCOME", "list the utilities that it may take")
        return self._numbers(xml, words, "utility", LOWEST_UTILITY)

    def _variable(self, xml: XmlElement) -> str:
        if (name := canonical(xml.text or "")) not in self._outcomes:
            raise self._failure(xml, f"unknown variable {quote(name)}", suggest(name, self._outcomes, "declare it"))
        return name

    def _definition(self, xml: XmlElement, name: str) -> Variable:
        parents = tuple(map(self._variable, _children(xml, "GIVEN")))
        if len(set(parents)) < len(parents):
            raise self._failure(xml, f"{quote(name)} is given the same variable twice", "remove one GIVEN")
        if len(parents) > _MOST_PARENTS:
            raise self._failure(xml, f"{quote(name)} has more than {_MOST_PARENTS} parents", "use fewer arcs")
        cells = self._only(xml, "TABLE")
        table = self._numbers(cells, (cells.text or "").split(), "probability")
        shape = [len(self._outcomes[each]) for each in (*parents, name)]
        if len(table) != prod(shape):
            message = f"the table of {quote(name)} has {len(table)} numbers, not {prod(shape)}"
            raise self._failure(cells, message, "give a row of outcomes for each combination of the GIVEN variables")
        totals = table.reshape(-1, shape[-1]).sum(axis=1, keepdims=True)
        wrong_rows = np.flatnonzero(abs(totals - 1) > _ROUNDING)
        if wrong_rows.size:
            row = wrong_rows[0]
            message = f"row {row + 1} of {quote(name)} sums to {totals[row, 0]:.4g}"
            raise self._failure(cells, message, "each row must sum to 1")
        return Variable(self._outcomes[name], parents, (table.reshape(-1, shape[-1]) / totals).reshape(shape))
