"""The values that an explanation is made of. Each is plain data, which JSON can hold."""

from typing import Any, NamedTuple

from policyengine.model.rules import Verdict
from policyengine.model.vocabulary import Axis

NEGLIGIBLE = 0.005
"""A cost that would be shown as 0.00."""


class BroadWords(NamedTuple):
    """Words of a declaration that cover several terms, or that cannot be read."""

    axis: Axis
    words: str


class Struck(NamedTuple):
    """A datum, purpose or recipient that a service could do without."""

    axis: Axis
    words: str
    names: tuple[str, ...]
    """What to give `Policy.without`."""


class Completion(NamedTuple):
    """An undisclosed unit, and the action that it would complete together with what the service takes already."""

    unit: str
    action: str
    title: str


class Risk(NamedTuple):
    """An executable action, and what makes it so."""

    name: str
    probability: float
    utility: float
    because: tuple[str, ...]
    """The units that enable it, of those that the declaration names."""
    uses: tuple[str, ...]
    """The declared purposes, recipients and retention that it depends on."""
    misuse: bool
    """It would be against the declaration."""
    sentence: str
    title: str = ""
    broad: tuple[BroadWords, ...] = ()
    """The data and uses that it depends on, and that the declaration gives only in broad words."""
    sure: bool = True
    """It is executable whatever those words mean."""
    linked: bool = False
    """It depends on data being linked to who the user is."""
    after: tuple[str, ...] = ()
    """The titles of the actions that must happen first. Their causes are among its own."""
    days: float | None = None
    """The longest of the periods behind the retention in `uses`, if the declaration gives each in days."""

    @property
    def cost(self) -> float:
        """The expected harm: the probability times the loss."""
        return self.probability * (1 - self.utility)


class CitedRule(NamedTuple):
    """A rule, as far as a reader needs it."""

    index: int  # type: ignore[assignment]
    description: str | None = None
    prompt: bool = False
    prompt_message: str | None = None
    persona: str | None = None
    source: str | None = None
    line: int | None = None


class CitedStatement(NamedTuple):
    """A statement in words."""

    line: int | None
    summary: str


class Violation(NamedTuple):
    """A rule that blocks or limits and is true, whether or not it is the one that decided."""

    index: int  # type: ignore[assignment]
    description: str | None
    behaviour: Verdict
    reason: str
    """What `Explanation.reason` would be if this rule had decided."""
    sure: bool = True
    """It is true whatever the declaration's broad or unreadable terms mean."""
    matched: tuple[CitedStatement, ...] = ()
    overruled_by: int | None = None
    """The earlier, more lenient rule that decided in its place."""
    source: str | None = None
    line: int | None = None


class PassedOver(NamedTuple):
    """A rule before the one that decided."""

    index: int  # type: ignore[assignment]
    line: int | None
    description: str
    because: tuple[str, ...]
    """The conditions that failed."""
    source: str | None = None
    """The file that `line` is in, which may be an imported one."""


class ProfileEffect(NamedTuple):
    """How the user's profile shaped a decision."""

    service: str | None
    shaped_by: tuple[str, ...]
    """Those of `answers`, `trust` and `disclosures` that were used."""
    cost_without: float
    held: tuple[str, ...]
    """The units that the service has already."""
    held_cost: float
    """What those cost alone. It is part of the decision's cost."""
    new: tuple[str, ...]
    """The actions that the declaration adds to those, or makes more probable; costliest first."""
    together: tuple[str, ...]
    """The new actions that are more probable than the declaration alone would make them."""

    def to_dict(self) -> dict[str, Any]:
        """Plain values, as `--format json` prints them."""
        return {key: list(value) if isinstance(value, tuple) else value for key, value in self._asdict().items()}
