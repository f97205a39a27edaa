"""Our own format, in YAML or JSON, for whatever has no standard one."""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePath
from typing import TYPE_CHECKING, TypeVar

from policyengine.formats.native import drafts
from policyengine.formats.p3p.terms import VALUES
from policyengine.inputs.address_patterns import host_claim
from policyengine.inputs.document import Document
from policyengine.model.basis import BASES, BASIS_WORDS, Basis
from policyengine.model.diagnostics import Diagnostic, Faults, InputError, error, quote, suggest
from policyengine.model.elements import CHOICES, Broad, Choice, Element
from policyengine.model.policy import Policy
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import ANYTHING, VOCABULARY, Axis, canonical
from policyengine.support.periods import days_in

if TYPE_CHECKING:
    from policyengine.inputs.records import Record

Name = TypeVar("Name", bound=str)

POLICY_KEYS = ("name", "description", "device", "hosts", "access", "disputes", "statements", *drafts.KEYS)
_STATEMENT_KEYS = ("data", "purposes", "recipients", "retention", "choice", "basis", "description", "quotes")
_DISPUTES = ("service", "independent", "court", "law")
_TELLING_KEYS = {"data", "purposes", "recipients"}
_SUFFIXES = ("", ".txt", ".yaml", ".yml", ".json")
_OPENING = r"""(?>\s+|[#%].*|-+|//.*)*+(?:[{\[&!]|["']?[\w -]+["']?\s*:)"""
_KEY_START = r"""(?m)(?:^|[{,])[ \t\xa0-]*+["']?"""
_DATA_KEY = r"""data["']?\s*:"""
_STATEMENTS_KEY = r"""st[aemnst]{5,9}["']?\s*:"""
"""Also with a letter dropped, doubled or moved."""

NO_STATEMENT = error(
    "no-statement",
    "the declaration does not say what is collected",
    "for nothing, write `statements: [{data: []}]`",
)


def recognises(document: Document) -> bool:
    # Comments may fill the whole head.
    if not re.match(_OPENING, document.loose_text if document.head.startswith("#") else document.head):
        return False
    text = document.loose_text.lower()
    has_uses = ("purposes" in text or "recipients" in text) and re.search(_DATA_KEY, text)
    if not has_uses and not re.search(_STATEMENTS_KEY, text):
        return False
    try:
        return any(map(_is_declaration, document.records.items()))
    except InputError:
        is_data_file = PurePath(document.file_name).suffix.lower() in _SUFFIXES
        if is_data_file and all(re.search(_KEY_START + key, text) for key in (_STATEMENTS_KEY, _DATA_KEY)):
            return True
        raise


def _is_declaration(record: "Record") -> bool:
    """Other files have `statements` too: reports of test coverage, and the test cases of a rule file."""
    if not isinstance(fields := record.value, dict) or "expect" in fields:
        return False
    if "statements" in fields and fields.keys() <= set(POLICY_KEYS):
        return not isinstance(value := fields["statements"].value, str) or not value.replace(".", "").isdecimal()
    if len(fields) == 1 and any(map(_is_declaration, fields.values())):
        # Wrapped in a key of the author's own. Reading it says which key is unknown.
        return True
    from difflib import get_close_matches

    entries = (entry for key in get_close_matches("statements", fields, cutoff=0.7) for entry in fields[key].items())
    return any(isinstance(entry.value, dict) and entry.value.keys() & _TELLING_KEYS for entry in entries)


def read(document: Document) -> Iterator[Policy]:
    for record in document.records.items():
        yield read_policy(record, record.fields(POLICY_KEYS))


def read_policy(record: "Record", fields: Mapping[str, "Record"]) -> Policy:
    """The declaration in some of a record's fields; other files embed declarations this way."""
    faults, refusals = Faults(), Faults()
    statements = []
    terms = drafts.terms_in(fields)
    for item in fields["statements"].items() if "statements" in fields else ():
        try:
            statements.append(_statement(item, terms, faults))
        except InputError as failure:
            refusals.extend(failure.diagnostics)
    if refusals:
        raise InputError(*refusals)
    if not statements:
        faults.append(record.place(NO_STATEMENT))
    is_reviewed = "reviewed" not in fields or fields["reviewed"].boolean()
    is_from_prose = "remarks" in fields or any(statement.quotes for statement in statements)
    if not is_reviewed and not is_from_prose:
        faults.append(fields["reviewed"].place(drafts.NOT_REVIEWED))
    return Policy(
        statements,
        name=fields["name"].text() if "name" in fields else None,
        source=record.source,
        format="policyengine",
        origin="prose" if is_from_prose and not is_reviewed else "declared",
        remarks=drafts.remarks_in(fields),
        details=list(_details(fields)),
        hosts=[_host(host) for host in fields["hosts"].words()] if "hosts" in fields else (),
        device=canonical(fields["device"].text()) if "device" in fields else None,
        diagnostics=faults,
    )


def _host(record: "Record") -> str:
    if not host_claim(host := record.text().lower()):
        hint = "name a domain of its own, such as shop.example or *.shop.example, with no scheme, port or path"
        raise record.failure(f"{quote(host)} claims no host", hint)
    return host


def _one_of(record: "Record", known: Collection[Name]) -> Name:
    by_name = {canonical(name): name for name in known}
    if (name := canonical(record.text())) not in by_name:
        raise record.failure(f"{quote(record.text())} is not allowed here", suggest(name, known))
    return by_name[name]


def _details(fields: Mapping[str, "Record"]) -> Iterator[Element]:
    if "access" in fields:
        yield Element("ACCESS", [Element(_one_of(fields["access"], VALUES["ACCESS"]))])
    if "disputes" in fields and (kinds := [_one_of(kind, _DISPUTES) for kind in fields["disputes"].words()]):
        yield Element("DISPUTES-GROUP", [Element("DISPUTES", (), {"resolution-type": kind}) for kind in kinds])


def _basis(record: "Record") -> Basis:
    words = {_one_of(word, BASIS_WORDS) for word in record.words()}
    for basis in BASES:
        if words == set(basis.words):
            return basis
    hint = "write consent or legitimate_interest, perhaps with flexible; or special_purpose"
    raise record.failure("this is not one legal basis", hint)


def _statement(record: "Record", terms: Mapping[str, "Record"], faults: list[Diagnostic]) -> Statement:
    fields = record.fields(_STATEMENT_KEYS, required=["data"])
    if fields["data"].value != [] and not fields["data"].words():
        raise fields["data"].failure("`data` is blank", "name the data; only `data: []` says that nothing is collected")

    def name_in(axis: Axis, word: "Record") -> str:
        name = canonical(word.text())
        if name != ANYTHING and not VOCABULARY.knows(axis, name):
            faults.append(word.place(VOCABULARY.unknown(axis, name)._replace(severity="warning", obscures=True)))
        return name

    def term_in(axis: Axis, word: "Record") -> str | Broad:
        if (name := canonical(word.text())) not in terms:
            return name_in(axis, word)
        words, members = drafts.definition(name, terms[name])
        return Broad(words, tuple(name_in(axis, member) for member in members))

    def names(key: str, axis: Axis) -> list[str | Broad]:
        return list(dict.fromkeys(term_in(axis, word) for word in fields[key].words())) if key in fields else []

    retention: str | float | None = None
    if "retention" in fields and (retention := days_in(fields["retention"].text())) is None:
        if re.match(r"[-+.\d]", fields["retention"].text()):
            message = f"{quote(fields['retention'].text())} is not a period"
            raise fields["retention"].failure(message, "write a number and a unit, as in `30 days` or `1.5 years`")
        retention = name_in("retention", fields["retention"])
    choice: Choice = _one_of(fields["choice"], CHOICES) if "choice" in fields else "always"
    return Statement.of(
        names("data", "data"),
        names("purposes", "purpose"),
        names("recipients", "recipient"),
        retention=retention,
        choice=choice,
        basis=_basis(fields["basis"]) if "basis" in fields else None,
        line=record.line,
        quotes=[each.text() for each in fields["quotes"].items()] if "quotes" in fields else (),
    )
