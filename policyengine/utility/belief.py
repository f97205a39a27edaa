"""What is believed of one user's utilities, given their answers."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from policyengine.model.diagnostics import Diagnostic, warning
from policyengine.utility.answers import Answer, Bounds, reconcile
from policyengine.utility.elimination import Array
from policyengine.utility.network import Network


class Belief:
    """A network under answers, which are given weightiest first, each with a utility as its `split`.

    The user is believed over the network. If it has no possible outcome within the bounds that they gave, its
    nearest one counts as observed, and the action's utility is the nearest value within those bounds.
    """

    def __init__(self, network: Network, answers: Iterable[Answer] = ()) -> None:
        self.network = network
        self.answers = [answer for answer in answers if answer.pick != "never"]
        self.bounds, self.set_aside = reconcile(it for it in self.answers if it.action in network.variables)
        self.values = {name: variable.outcomes for name, variable in network.variables.items()}
        """The utility that each outcome stands for."""
        self.surprises: list[str] = []
        """The actions on which the answers are impossible under the network."""
        self.evidence = {name: _within(self.values[name], bounds) for name, bounds in self.bounds.items()}
        self.posterior = network.given(self.evidence)
        if not all(self.posterior.marginals[name].any() for name in self.evidence):
            self._accommodate()

    def _accommodate(self) -> None:
        """Takes the evidence one action at a time, and bends whatever the earlier ones make impossible."""
        wanted, self.evidence = self.evidence, {}
        for name, allowed in wanted.items():
            possible = self.network.given(self.evidence).marginals[name] > 0
            if not (allowed * possible).any():
                outcomes = self.values[name]
                self.values[name] = outcomes.clip(*self.bounds[name])
                nearest = np.where(possible[:, 0], abs(outcomes - self.values[name]), np.inf).argmin()
                allowed = _within(outcomes, Bounds(outcomes[nearest], outcomes[nearest]))
                self.surprises.append(name)
            self.evidence[name] = allowed
        self.posterior = self.network.given(self.evidence)

    def after(self, answer: Answer) -> "Belief":
        """With one more answer, which outweighs the others."""
        return Belief(self.network, [answer, *self.answers])

    def distribution(self, action: str) -> Array:
        """The probability of each of the action's `values`."""
        return self.posterior.marginals[action][:, 0]

    @cached_property
    def utilities(self) -> Mapping[str, float]:
        """The expected utility of each action."""
        return {name: round(float(values @ self.distribution(name)), 12) for name, values in self.values.items()}

    def warnings(self) -> list[Diagnostic]:
        """Explains each answer that could not simply be taken as evidence."""
        found = []
        for answer in self.set_aside:
            side = "less" if answer.pick == "certain" else "more"
            message = f"one answer, that you mind {answer.action} {side}, is set aside"
            cause = "a newer answer, or one about this service, contradicts it"
            hint = f"`policyengine profile forget --action {answer.action}` starts afresh"
            found.append(warning("contradictory-answer", f"{message}: {cause}", hint))
        for name in self.surprises:
            message = f"the answers about {name} lie outside what the network allows for"
            hint = "they are believed, so its loss is the nearest that they allow"
            found.append(warning("unexpected-answer", message, hint))
        if unused := sorted({answer.action for answer in self.answers} - self.values.keys()):
            message = f"the answers about {', '.join(unused)} are not used: this network has no such action"
            found.append(warning("idle-answer", message, "they are kept for a network that has it"))
        return found


def _within(outcomes: Array, bounds: Bounds) -> Array:
    return ((outcomes >= bounds.low) & (outcomes <= bounds.high)).astype(float)[:, None]
