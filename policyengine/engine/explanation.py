"""The one account of a verdict, from which every report is drawn."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from policyengine.engine import text
from policyengine.engine.arbiter import DecidedBy
from policyengine.engine.parts import (
    BroadWords,
    CitedRule,
    CitedStatement,
    Completion,
    PassedOver,
    ProfileEffect,
    Risk,
    Struck,
    Violation,
)
from policyengine.engine.quotations import Answer, QuotedStatement
from policyengine.model.diagnostics import Diagnostic
from policyengine.model.policy import Origin
from policyengine.model.rules import Verdict
from policyengine.support.frozen import Frozen, FrozenMap

BRIEF = ("name", "origin", "verdict", "decided_by", "reason", "rule", "cost", "diagnostics")
"""The parts that are known with the verdict, at no further cost."""

ON_REQUEST = ("passed_over", "violations")
"""The parts whose cost grows with the number of rules."""

_MOST_LOGGED_ACTIONS = 8
_MOST_LOGGED_UNITS = 40


class Explanation(Frozen):
    """A verdict and its reasons, as plain data. `str()` gives its text, and `to_dict` its JSON.

    One that comes from a decision works out each costly part when that is first read.
    """

    source: str | None = None
    name: str | None = None
    id: int | str | None = None
    """A vendor's number."""
    origin: Origin | None = None
    verdict: Verdict = "block"
    decided_by: DecidedBy = "error"
    capped: bool = False
    """It would be `accept`, but the declaration is missing, not wholly understood, or read from prose."""
    reason: str = ""
    """Why the verdict is what it is, in one sentence."""
    why: str = ""
    """The causes, in a few words for a table."""
    scope: str | None = None
    """What the verdict is on, if the declaration's format leaves out the rest of what a service does."""
    rule: CitedRule | None = None
    matched: tuple[CitedStatement, ...] = ()
    """The first few statements that made the rule true."""
    overview: tuple[Answer, ...] = ()
    """For a policy in prose: is data sold, used for ads or AI, shared and kept; where to opt out; what is unsaid."""
    quoted: tuple[QuotedStatement, ...] = ()
    """For a policy in prose: the statements that made the rule true, or else the costliest, with their sentences."""
    unreadable: tuple[str, ...] = ()
    """Each entry that could not be read, with its line."""
    cautions: tuple[str, ...] = ()
    """What else it admits, such as that data is not encrypted in transit. This is not weighed."""
    units: tuple[str, ...] = ()
    """The units that the declaration may cover."""
    inferred: tuple[str, ...] = ()
    """Further units that follow from those."""
    actions: tuple[Risk, ...] = ()
    """The executable actions, costliest first."""
    costliest: tuple[str, ...] = ()
    """The names of those of note. Much quicker than `actions`, which also works out their causes."""
    critical: Mapping[str, tuple[str, ...]] = FrozenMap()
    """For each undisclosed unit, the actions that disclosing it would add or make more probable; worst first."""
    completing: tuple[Completion, ...] = ()
    """The worst two of those that depend on data which the service takes already."""
    cost: float | None = None
    utility: float | None = None
    tolerance: float | None = None
    decline: tuple[str, ...] = ()
    """Under `limit`, the optional data and uses to decline."""
    withhold: tuple[str, ...] = ()
    """The fewest units without which it would be accepted. Empty if it is, or if none would do."""
    change: tuple[Struck, ...] = ()
    """The fewest data, purposes and recipients without which it would be accepted, if three are enough."""
    advice: str = ""
    """What to decline or to ask for, in a sentence."""
    profile: ProfileEffect | None = None
    """None unless the user's profile went into the cost."""
    hosts: tuple[str, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    sentences: Mapping[str, str] = FrozenMap()
    """What each action means."""
    statements: tuple[CitedStatement, ...] = ()
    """All that is declared."""
    passed_over: tuple[PassedOver, ...] = ()
    """Each rule before the first true one. It is slow under many rules, so it is stored only where asked for."""
    violations: tuple[Violation, ...] = ()
    """Every true rule that blocks or limits, in order. `otherwise` is one only if it decides."""

    def __init__(self, **parts: Any) -> None:
        vars(self).update(parts)

    def parts(self, but: Collection[str] = ()) -> dict[str, Any]:
        """Each part by name, as it is kept."""
        return {part: getattr(self, part) for part in _PARTS if part not in but}

    def replace(self, **parts: Any) -> "Explanation":
        """A copy with other values for some parts."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), **parts)
        return twin

    def first_actions(self, count: int) -> tuple[Risk, ...]:
        """The start of `actions`, without working out the causes of the rest."""
        return self.actions[:count]

    def action_costs(self) -> list[float]:
        """The cost of each of `actions`, without working out any causes."""
        return [risk.cost for risk in self.actions]

    def to_dict(self, parts: Iterable[str] = ()) -> dict[str, Any]:
        """Some parts as JSON. By default, the object that `check --format json` prints."""
        return {part: _as_json(getattr(self, part)) for part in parts or _PRINTED}

    def gist(self, with_costs: bool = True) -> dict[str, Any]:
        """As much as a log keeps: bounded in size, with no advice that takes a search, and no address or path."""
        kept = Explanation(rule=self.rule and self.rule._replace(source=None)).to_dict(["rule"]) if self.rule else {}
        if not with_costs:
            return kept
        actions = self.first_actions(_MOST_LOGGED_ACTIONS)
        causes = [unit for risk in actions for unit in risk.because]
        short = Explanation(
            name=self.name and self.name[:120],
            units=tuple(dict.fromkeys([*causes, *self.units[:_MOST_LOGGED_UNITS]])),
            actions=actions,
        )
        kept |= short.to_dict(["name", "units", "actions"])
        return kept | self.to_dict(["origin", "inferred", "decline", "cost", "tolerance"])

    @staticmethod
    def from_dict(stored: Mapping[str, Any]) -> "Explanation":
        """What `to_dict` gave, in this release or an earlier one. Raises `TypeError` if it is of another shape."""
        return Explanation(**{part: _from_json(part, stored[part]) for part in _PARTS if part in stored})

    def __str__(self) -> str:
        return "\n".join(text.Layout().lines(self))

    def __repr__(self) -> str:
        return f"<Explanation {self.verdict}: {self.reason}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Explanation) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash((self.source, self.name, self.verdict, self.cost))

    def __reduce__(self) -> tuple[Any, ...]:
        return Explanation, (), self.parts(but=["passed_over"])


_PARTS = tuple(Explanation.__annotations__)
_PRINTED = tuple(part for part in _PARTS if part not in ("sentences", "statements", *ON_REQUEST))
_RECORDS: Mapping[str, Any] = {
    "rule": CitedRule,
    "matched": CitedStatement,
    "overview": Answer,
    "quoted": QuotedStatement,
    "actions": Risk,
    "broad": BroadWords,
    "completing": Completion,
    "change": Struck,
    "profile": ProfileEffect,
    "diagnostics": Diagnostic,
    "statements": CitedStatement,
    "passed_over": PassedOver,
    "violations": Violation,
}


_SCALARS = frozenset({str, float, int, bool, type(None)})


def _as_json(value: Any) -> Any:
    """Most values are scalars, and a call for each would double the time."""
    entries: Iterable[tuple[str, Any]]
    if type(value) is tuple:
        return list(map(_as_json, value)) if value and type(value[0]) is not str else list(value)
    if isinstance(value, dict):
        entries = value.items()
    elif isinstance(value, Diagnostic):
        return value.to_dict()
    elif isinstance(value, tuple):
        entries = zip(value._fields, value, strict=True)  # type: ignore[attr-defined]
    else:
        return value
    return {key: entry if type(entry) in _SCALARS else _as_json(entry) for key, entry in entries}


def _from_json(part: str, value: Any) -> Any:
    if isinstance(value, list):
        return tuple(_from_json(part, item) for item in value)
    if part in _RECORDS and value is not None:
        record = _RECORDS[part]
        return record(**{key: _from_json(key, value[key]) for key in record._fields if key in value})
    if isinstance(value, dict):
        return FrozenMap({key: _from_json("", entry) for key, entry in value.items()})
    return value
