"""P3P compact policies: `P3P:` header lines or their values, one declaration to a line."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from policyengine.formats.p3p import terms as p3p_terms
from policyengine.formats.p3p.checks import NO_ACCESS, NO_STATEMENT, TEST_POLICY, complete, merged
from policyengine.inputs.document import Document
from policyengine.model.base_schema import BASE_SCHEMA
from policyengine.model.diagnostics import Diagnostic, error, quote, suggest, warning
from policyengine.model.elements import Element, Group, Term, shared_group
from policyengine.model.knowledge import table
from policyengine.model.policy import Policy
from policyengine.model.statement import NON_IDENTIFIABLE, Statement
from policyengine.model.vocabulary import Axis

MAX_HEADER = 8192

_FORMAT = "p3p-compact"
_TOKENS: dict[str, tuple[str, str]] = {
    token: (parent, name) for parent, tokens in table("formats/p3p")["tokens"].items() for token, name in tokens.items()
}
_SUFFIXES = {"": None, "a": "always", "i": "opt-in", "o": "opt-out"}
_USES: tuple[Axis, ...] = ("purpose", "recipient", "retention")

_HEADER = re.compile(r"\s*(?:< )?(?:P3P\s*[-:=]|(?:CP|policyref|href)\s*=)", re.IGNORECASE)
_OTHER_HEADER = re.compile(r"(?:< )?(?:HTTP/|(?!P3P\s*:)[\w-]+:)|#|[*>{}] |[<>]\s*$", re.IGNORECASE)
"""With the lines that `curl -v` puts around a response."""
_COMPACT = re.compile(r"""\bCP\s*=\s*(?:["“]([^"”]*)|'([^']*)|((?:(?!,\s*\w+\s*=).)*))""", re.IGNORECASE)


@lru_cache(maxsize=1024)
def _cookies(categories: tuple[str, ...]) -> Term:
    return p3p_terms.datum("#dynamic.cookies", None, categories, BASE_SCHEMA, p3p_terms.Schema())[0]


def recognises(document: Document) -> bool:
    if document.root_tag or document.is_json or document.head.startswith("#!"):
        return False
    lines = (found[0].strip() for found in re.finditer(r"\S.*", document.head) if not _OTHER_HEADER.match(found[0]))
    if not (first := next(lines, "")[:MAX_HEADER]):
        return False
    if _HEADER.match(first):
        # Scripts and settings have lines that start with CP= or p3p: too.
        is_telling = re.search(r"(?i)policyref\s*=|p3p.*\bCP\s*=|.p3p", first) or any(map(_token, _words(first)))
        return bool(is_telling) or (first.startswith(("P3P", "CP", "href")) and all(map(_HEADER.match, lines)))
    words = first.strip("\"' ").split(maxsplit=64)
    tokens = [word for word in words if _token(word.rstrip(",;"))]
    if len(tokens) == len(words):
        # One word alone, such as "dev" or "all", is more often something else.
        return len(tokens) > 1 or tokens == ["NID"]
    return sum(token[:3].isupper() for token in tokens) > max(2, len(words) / 2)


def _words(text: str) -> list[str]:
    return re.findall(r"""[^\s,;="'“”]+""", text)


def read(document: Document) -> Iterator[Policy]:
    lines = [(number, text.strip()) for number, text in enumerate(document.text.split("\n"), 1)]
    headers = [(number, text) for number, text in lines if text and not _OTHER_HEADER.match(text)]
    for number, text in headers:
        yield read_header(text, document.source, number, f"line {number}" if len(headers) > 1 else None)


def read_header(header: str, source: str, line: int | None = None, name: str | None = None) -> Policy:
    """The declaration in one header. Where it holds several compact policies, all of them count."""
    if len(header) > MAX_HEADER:
        fault = error("too-large", f"the header is longer than the limit of {MAX_HEADER:,} characters", "shorten it")
        return Policy([], name=name, source=source, format=_FORMAT, diagnostics=[fault.at(source, line)])
    values = ["".join(groups) for groups in _COMPACT.findall(header)]
    if not values and not re.search(r"\b(policyref|href)\s*=", header, re.IGNORECASE):
        values = [_HEADER.sub("", header, count=1).strip("\"' ")]
    statements: list[Statement] = []
    details: list[Element] = []
    faults: list[Diagnostic] = []
    for value in dict.fromkeys(values):
        found = _tokens(value, faults)
        details.extend(_details(found))
        if any(found[parent] for parent in ("PURPOSE", "RECIPIENT", "RETENTION", "CATEGORIES", "NON-IDENTIFIABLE")):
            statements.append(_statement(found, line, faults))
            if not found["ACCESS"]:
                faults.append(NO_ACCESS)
        if found["TEST"]:
            faults.append(TEST_POLICY)
    if not statements:
        faults.append(
            NO_STATEMENT._replace(
                hint='write tokens, as in CP="NOI CUR OUR NOR NAV"; if nothing is collected, NID alone'
            )
        )
    placed = [fault.at(source, line) for fault in dict.fromkeys(faults)]
    return Policy(statements, name=name, source=source, format=_FORMAT, details=merged(details), diagnostics=placed)


class _Token(NamedTuple):
    group: str
    value: str
    choice: str | None


_Tokens = dict[str, list[_Token]]


def _token(word: str) -> _Token | None:
    parent, name = _TOKENS.get(word[:3].upper(), ("", ""))
    suffix = word[3:].lower()
    if not parent or suffix not in _SUFFIXES or (suffix and parent not in ("PURPOSE", "RECIPIENT")):
        return None
    return _Token(name if parent == "FLAGS" else parent, name, _SUFFIXES[suffix])


def _tokens(value: str, faults: list[Diagnostic]) -> _Tokens:
    found: _Tokens = defaultdict(list)
    words = list(dict.fromkeys(re.findall(r"[^\s,;]+", value)))
    unknown = [word for word in words if not _token(word)]
    for word in words:
        is_capitals = word[:3].isupper()
        # Among other words, "our" and "all" are English.
        if (token := _token(word)) and (is_capitals or not unknown):
            found[token.group].append(token)
            if not is_capitals:
                faults.append(warning("spelling", "tokens are read as capitals", "write them that way"))
    if unknown:
        message = f"not P3P tokens: {quote(' '.join(unknown))}"
        hint = "remove or correct them"
        # A word of a sentence is no slip for a token.
        if len(unknown) == 1 or unknown[0][:3].isupper():
            hint = suggest(unknown[0], _TOKENS, hint)
        faults.append(error("unknown-token", message, hint))
    return found


def _details(found: _Tokens) -> Iterator[Element]:
    if found["ACCESS"]:
        yield Element("ACCESS", [Element(token.value) for token in found["ACCESS"]])
    if found["DISPUTES"] or found["REMEDIES"]:
        remedies = [Element(token.value) for token in found["REMEDIES"]]
        yield Element("DISPUTES-GROUP", [Element("DISPUTES", [Element("REMEDIES", remedies)] if remedies else [])])
    if found["TEST"]:
        yield Element("TEST")


def _statement(found: _Tokens, line: int | None, faults: list[Diagnostic]) -> Statement:
    """A compact policy does not say which use goes with which data, so every use goes with all of it."""
    children = [NON_IDENTIFIABLE] if found["NON-IDENTIFIABLE"] else []
    for axis in _USES:
        uses = [p3p_terms.use(axis, p3p_terms.p3p_spelling(token.value), token.choice) for token in found[axis.upper()]]
        faults.extend(fault for _, noted in uses for fault in noted)
        if uses:
            children.append(shared_group(axis, tuple(term for term, _ in uses)))
    if categories := tuple(p3p_terms.p3p_spelling(token.value) for token in found["CATEGORIES"]):
        children.append(Group("data", (_cookies(categories),)))
    statement, lacking = complete(children, line)
    faults.extend(lacking)
    return statement
