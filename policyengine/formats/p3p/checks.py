"""What full and compact P3P policies must both have."""

from collections.abc import Iterator, Sequence

from policyengine.model.diagnostics import Diagnostic, error, warning
from policyengine.model.elements import GROUP_TAGS, Element, Group, Term
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import UNREADABLE

TEST_POLICY = error("test-policy", "the policy is marked as a test, so it promises nothing", "remove the mark")
NO_ACCESS = warning("missing-group", "ACCESS is not stated", "say what access users have to their data")
NO_STATEMENT = error(
    "no-statement",
    "the policy does not say what is collected",
    "add a statement; if nothing is collected, add one that is NON-IDENTIFIABLE and lists no data",
)
_NO_DATA = error("missing-data", "the statement names no data", "list the data or its categories")

_UNREAD_DATA = Group("data", (Term(Element("unstated"), "data", [UNREADABLE]),), implied=True)
_NEED_IDENTITY = ("contact", "telemarketing", "individual_analysis", "individual_decision")


def complete(children: Sequence[Element], line: int | None) -> tuple[Statement, list[Diagnostic]]:
    """The statement with these children, and what it lacks."""
    statement = Statement(children, line)
    faults = []
    if not statement.data and not _is_anonymous(statement):
        statement = Statement([*children, _UNREAD_DATA], line)
        faults.append(_NO_DATA)
    if len(statement.children) > len(children):
        faults.extend(_missing(statement.children[len(children) :]))
    return statement, faults


def _is_anonymous(statement: Statement) -> bool:
    """Whether it says that it has no identifiable data, and names no purpose that would need some."""
    claimed = any(child.tag == "NON-IDENTIFIABLE" for child in statement.children)
    return claimed and all(term.tag not in _NEED_IDENTITY for term in statement.purposes)


def merged(siblings: Sequence[Element]) -> list[Element]:
    """With one of each group that P3P allows once. Were a second kept apart, the first could meet an exact rule."""
    result = list(siblings)
    for tag in ("ACCESS", "DISPUTES-GROUP", "PURPOSE", "RECIPIENT", "RETENTION"):
        if len(alike := [sibling for sibling in siblings if sibling.tag == tag]) > 1:
            inside = [child for each in alike for child in each.children]
            terms = tuple(child for child in inside if isinstance(child, Term))
            others = tuple(child for child in inside if not isinstance(child, Term))
            whole = Group(alike[0].axis, terms, others) if isinstance(alike[0], Group) else Element(tag, inside)
            result = [*(sibling for sibling in result if sibling.tag != tag), whole]
    return result


def _missing(added: Sequence[Element]) -> Iterator[Diagnostic]:
    for group in added:
        if isinstance(group, Group) and group.axis != "data":
            message = f"{GROUP_TAGS[group.axis]} is not stated, so it may be any"
            yield warning("missing-group", message, f"state the {group.axis}")
