"""Test cases for a rule file: a declaration, and what should be said of it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from policyengine.authoring import subjects
from policyengine.engine.decision import Decision
from policyengine.engine.engine import Engine
from policyengine.formats import read
from policyengine.formats.native import reader as native
from policyengine.inputs.document import Document
from policyengine.inputs.records import Record
from policyengine.model.diagnostics import Diagnostic, InputError, quote, raise_errors, suggest
from policyengine.model.policy import Policy
from policyengine.model.rules import RESOURCES
from policyengine.model.vocabulary import UNREADABLE
from policyengine.preferences.matching.subject import API_TAGS, COOKIE
from policyengine.preferences.traits import resolve_trait
from policyengine.support.periods import days_in

_VERDICTS = ("accept", "limit", "block")
_CASE_KEYS = (
    "name",
    "declaration",
    "statements",
    "url",
    "third_party",
    "site",
    "resource",
    "expect",
    "verdict",
    "rule",
)
_NO_RULE = "none"


class Case(NamedTuple):
    """A declaration, or none, with its request and what is expected of the two."""

    name: str
    policy: Policy | None
    url: str | None
    third_party: bool
    site: str | None
    resource: str | None
    verdict: str
    rule: str | None
    """A rule's number or description, or `none`."""
    source: str
    line: int


class CaseResult(NamedTuple):
    """What the engine said of a case, and the `problem` if that was not as expected."""

    case: Case
    decision: Decision
    reached: int | None
    """The number of the first true rule."""
    problem: str | None


class CaseFile:
    """A YAML file: a list of cases, or `cases:` with the `rules:` that they are for."""

    def __init__(self, document: Document) -> None:
        self._folder = Path(document.source).parent
        top = document.records
        fields = top.fields(("rules", "cases"), required=["cases"]) if isinstance(top.value, dict) else {"cases": top}
        self.rules = fields["rules"].text() if "rules" in fields else None
        if self.rules and (self._folder / self.rules).is_file():
            self.rules = str(self._folder / self.rules)
        self._records = fields["cases"].items()
        if not self._records:
            raise top.failure("there is no case", "add one, with a declaration and the verdict to `expect`")

    def cases(self, engine: Engine) -> list[Case]:
        cases: list[Case] = []
        faults: list[Diagnostic] = []
        for number, record in enumerate(self._records, 1):
            try:
                cases += self._read(record, number, engine)
            except InputError as failure:
                faults += failure.diagnostics
        raise_errors(faults)
        return cases

    def _read(self, record: Record, number: int, engine: Engine) -> Iterator[Case]:
        fields = record.fields((*_CASE_KEYS, *subjects.KEYS.values()))
        if not (expected := fields.get("expect") or fields.get("verdict")):
            raise record.failure("the case expects nothing", "add `expect: accept`, `limit` or `block`")
        if (verdict := expected.text().lower()) not in _VERDICTS:
            raise expected.failure(f"{quote(verdict)} is not a verdict", suggest(verdict, _VERDICTS))
        resource = fields["resource"].text().lower() if "resource" in fields else None
        if resource is not None and resource not in RESOURCES:
            raise fields["resource"].failure(f"{quote(resource)} is not a resource", suggest(resource, RESOURCES))
        policies = self._policies(record, fields)
        traits = {key: _trait(tag, fields[key]) for tag, key in subjects.KEYS.items() if key in fields}
        for policy in policies:
            if policy and policy.source == record.source and policy.format == "policyengine":
                # A misspelt name may be anything, so the case would test something else than was meant.
                raise_errors(fault._replace(severity="error") for fault in engine.faults(policy) if fault.subject)
            name = fields["name"].text() if "name" in fields else f"case {number}"
            yield Case(
                name=f"{name} ({policy.name})" if policy and policy.name and len(policies) > 1 else name,
                policy=subjects.with_traits(policy, traits),
                url=fields["url"].text() if "url" in fields else None,
                third_party="third_party" in fields and fields["third_party"].boolean(),
                site=fields["site"].text() if "site" in fields else None,
                resource=resource,
                verdict=verdict,
                rule=fields["rule"].text() if "rule" in fields else None,
                source=record.source,
                line=record.line,
            )

    def _policies(self, record: Record, fields: Mapping[str, Record]) -> list[Policy] | list[None]:
        if ("statements" in fields) == ("declaration" in fields):
            hint = "give `statements:`, or `declaration:` with a path, a declaration, or `none`"
            raise record.failure("a case needs exactly one declaration", hint)
        if "statements" in fields:
            return [native.read_policy(record, {"statements": fields["statements"]})]
        declaration = fields["declaration"]
        if isinstance(declaration.value, dict):
            return [native.read_policy(declaration, declaration.fields(native.POLICY_KEYS))]
        text = declaration.text()
        if text.lower() == "none":
            return [None]
        if "\n" in text or text.startswith("<") or "CP=" in text:
            return read(text.encode(), source=f"{record.source}:{declaration.line}")
        if not (self._folder / text).is_file():
            raise declaration.failure(f"there is no file {quote(text)}", "the path counts from this file's folder")
        return read(self._folder / text)


def _trait(tag: str, record: Record) -> str | list[str]:
    if tag in subjects.LISTS:
        return [_trait_value(tag, word) for word in record.words()]
    return _trait_value(tag, record)


def _trait_value(tag: str, record: Record) -> str:
    written = record.text()
    if tag == COOKIE:
        if written != subjects.UNKNOWN_AGE and days_in(written) is None:
            raise record.failure(f"{quote(written)} is not a period", "write it like `30 days`, or `unknown`")
        return written
    if tag in API_TAGS and written == UNREADABLE:
        return written
    faults: list[Diagnostic] = []
    value = resolve_trait(tag, written, faults)
    raise_errors(map(record.place, faults))
    return value


def run(case: Case, engine: Engine) -> CaseResult:
    decision = engine.decide(
        case.policy, case.url, third_party=case.third_party, site=case.site, resource=case.resource
    )
    rule = engine.match(case.policy, case.url, third_party=case.third_party, site=case.site, resource=case.resource)
    if rule and decision.decided_by == "rule":
        how = f"by rule {rule.index}"
    else:
        how = f"by weighing, at cost {decision.cost:.2f}"
    if decision.capped:
        how += ", since the declaration is missing or not understood"
    answers_to = {str(rule.index), (rule.description or "").lower()} if rule else set()
    if decision.rule is None:
        answers_to.add(_NO_RULE)
    problem = None
    if decision.verdict != case.verdict:
        problem = f"expected {case.verdict}, but got {decision.verdict} {how}"
    elif case.rule is not None and case.rule.lower() not in answers_to:
        problem = f"expected rule {quote(case.rule)}, but it was decided {how}"
    return CaseResult(case, decision, rule.index if rule else None, problem)
