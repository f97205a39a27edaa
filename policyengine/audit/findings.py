"""The result for one declaration, as every report sees it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from policyengine.audit.naming import label
from policyengine.engine.decision import Decision
from policyengine.engine.explanation import Explanation
from policyengine.engine.parts import Risk
from policyengine.model.diagnostics import Diagnostic
from policyengine.model.policy import SDK_TABLE, UNDECLARED, Policy
from policyengine.model.rules import Verdict

if TYPE_CHECKING:
    from policyengine.audit.traffic import Traffic


class Review(NamedTuple):
    """An exception in the baseline."""

    reason: str
    lapsed: tuple[str, ...]
    """The ways in which the declaration has got worse since."""

    @property
    def holds(self) -> bool:
        return not self.lapsed

    def __str__(self) -> str:
        return f"excepted: {self.reason}" if self.holds else f"exception lapsed ({'; '.join(self.lapsed)})"


class Member(NamedTuple):
    """One of several declarations that were decided together, with its verdict alone."""

    name: str
    source: str | None
    verdict: Verdict


class Synergy(NamedTuple):
    """An action that no member enables alone, with the members that supply each of its units."""

    risk: Risk
    suppliers: Mapping[str, tuple[str, ...]]


class Combination(NamedTuple):
    """What went into a pooled verdict."""

    members: Sequence[Member]
    synergies: Sequence[Synergy]


class Finding(NamedTuple):
    """An explanation, with what an audit adds to it."""

    explanation: Explanation
    decision: Decision | None = None
    """None for an input that could not be read."""
    path: str | None = None
    """The file on disk, if there is one."""
    review: Review | None = None
    combination: Combination | None = None
    traffic: "Traffic | None" = None
    """For a host in a capture. Its verdict is the gateway's, which only the explanation is sure to have."""

    @classmethod
    def unreadable(cls, source: str, faults: Sequence[Diagnostic], path: str | None = None) -> "Finding":
        cause = faults[0].message
        return cls(Explanation(source=source, reason=cause, why=cause, diagnostics=tuple(faults)), path=path)

    @property
    def policy(self) -> Policy | None:
        if self.traffic:
            return self.traffic.policy
        return self.decision.case.policy if self.decision else None

    @property
    def seen(self) -> tuple[str, ...]:
        """What a capture shows a host to get or to set."""
        return self.traffic.seen if self.traffic else ()

    @property
    def failing_members(self) -> tuple[str, ...] | None:
        """Of inputs that are judged together, those that are not accepted by themselves."""
        if self.combination is None:
            return None
        return tuple(sorted({member.name for member in self.combination.members if member.verdict != "accept"}))

    @property
    def objections(self) -> tuple[str, ...]:
        """The rules that block or limit it, as an exception records them."""
        if self.traffic:
            return self.traffic.objections
        return self.decision.objections if self.decision else ()

    @property
    def outcome(self) -> str:
        """The verdict, or `error`."""
        return self.explanation.verdict if self.decision else "error"

    @property
    def cost(self) -> float | None:
        """None where it is unknown, as it is for a dependency that declares nothing."""
        return None if self.policy and self.policy.format in UNDECLARED else self.explanation.cost

    @property
    def excepted(self) -> bool:
        return self.review is not None and self.review.holds

    @property
    def label(self) -> str | None:
        return label(self.policy) if self.policy else None

    @property
    def errors(self) -> list[Diagnostic]:
        """Those in a declaration that got a verdict all the same."""
        return [fault for fault in self.explanation.diagnostics if fault.severity == "error"] if self.decision else []

    @property
    def warnings(self) -> list[Diagnostic]:
        """Those about a file, which `validate` would list."""
        faults = self.explanation.diagnostics if self.is_of_a_file else ()
        return [fault for fault in faults if fault.severity == "warning"]

    @property
    def is_from_table(self) -> bool:
        return self.policy is not None and self.policy.format == SDK_TABLE

    @property
    def is_of_a_file(self) -> bool:
        """False for a dependency that has no declaration of its own, and so no file to validate."""
        return self.policy is None or self.policy.format not in (SDK_TABLE, *UNDECLARED)

    def why(self) -> str:
        return self._sourced([self.explanation.why])

    def remark(self) -> str:
        """What a table says beside the verdict. An exception stands in for the cause, but hides no error."""
        if self.review is None:
            return self.why()
        return self._sourced([str(self.review), *(fault.message for fault in self.errors[:1])])

    def _sourced(self, causes: list[str]) -> str:
        if self.is_from_table:
            causes = ["from the table of SDKs", *causes]
        if scope := self.explanation.scope:
            causes = [*causes, f"a verdict only on {scope}"]
        return "; ".join(filter(None, causes))


class JudgedCapture(NamedTuple):
    """A finding for each host, and sentences on what was not judged or cannot be seen."""

    findings: list[Finding]
    notes: list[str]
