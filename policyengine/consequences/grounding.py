"""Grounds programs. For the built-in catalogue's that would be a tenth of a `check`, so the result is kept."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import clingo

from policyengine.support.interrupts import interrupts_deferred
from policyengine.support.kept import kept

_NUMBERED = ("given", "satisfied", "holds")


class Grounding(NamedTuple):
    """A solver with its program."""

    control: clingo.Control
    literals: Mapping[str, Mapping[int, int]]
    """For the predicates `given`, `satisfied` and `holds`, the solver's literal for each atom, by the atom's number."""


class _Aspif(clingo.Observer):
    """Takes a ground program down in clingo's own format. Without aggregates, there are only rules."""

    def __init__(self) -> None:
        self._rules: list[str] = []

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int]) -> None:
        self._rules.append(" ".join(map(str, [1, int(choice), len(head), *head, 0, len(body), *body])))

    def text(self) -> str:
        return "\n".join(["asp 1 0 0", *self._rules, "0", ""])


def grounded(parts: Iterable[str], *options: str, observer: clingo.Observer | None = None) -> clingo.Control:
    control = clingo.Control(["--warn=none", *options])
    if observer:
        control.register_observer(observer)
    control.add("\n".join(parts))
    control.ground()
    return control


def _literals(control: clingo.Control, predicate: str) -> dict[int, int]:
    atoms = control.symbolic_atoms.by_signature(predicate, 1)
    return {atom.symbol.arguments[0].number: atom.literal for atom in atoms}


def ground(parts: Sequence[str], observer: clingo.Observer | None = None) -> Grounding:
    """For `consequences.lp` with `assumed.lp`."""
    control = grounded(parts, observer=observer)
    return Grounding(control, {predicate: _literals(control, predicate) for predicate in _NUMBERED})


def ground_once(parts: Sequence[str]) -> Grounding:
    """As `ground`, through the user's cache folder."""

    def taken_down() -> dict[str, Any]:
        aspif = _Aspif()
        with interrupts_deferred():
            literals = ground(parts, aspif).literals
        return {"aspif": aspif.text(), "literals": {name: list(each.items()) for name, each in literals.items()}}

    stored = kept("ground", "\n".join([clingo.__version__, *parts]).encode(), taken_down)
    return Grounding(grounded([stored["aspif"]]), {name: dict(pairs) for name, pairs in stored["literals"].items()})
