"""What is expected of a user who has answered nothing.

numpy takes as long to import as the rest of a check, and the default utilities need none of it.
"""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from os import fspath
from typing import TYPE_CHECKING

from policyengine.inputs.document import Document, PathLike
from policyengine.model.diagnostics import Diagnostic, suggest, warning
from policyengine.model.knowledge import table
from policyengine.support.frozen import FrozenMap
from policyengine.utility.answers import Answer, reconcile
from policyengine.utility.choices import Question
from policyengine.utility.defaults import Levels, Rate, entry_for

if TYPE_CHECKING:
    from policyengine.utility.belief import Belief
    from policyengine.utility.network import Network

_MOST_NAMED = 5

_MARGIN = 0.25


def default_tolerance() -> float:
    return float(table("utilities")["tolerance"])


class Prior:
    """Utilities for some actions: from the network at `path`, else the mean `losses`, else the default network."""

    def __init__(
        self, actions: Collection[str], path: PathLike | None = None, losses: Mapping[str, float] = FrozenMap()
    ) -> None:
        self._losses = losses
        self._path = None if path is None else fspath(path)
        self._given: Network | None = None
        if path is not None:
            from policyengine.utility import xmlbif

            self._given = xmlbif.read(Document.open(path))
        given = self._given.expected_utilities() if self._given else {}
        means = {name: losses.get(name, entry_for(name)["loss"]) for name in actions}
        self.utilities = {name: given.get(name, round(1.0 - loss, 12)) for name, loss in means.items()}
        """The expected utility of each action."""

    @property
    def is_default(self) -> bool:
        return self._given is None and not self._losses

    def _levels(self, action: str) -> Levels | None:
        """None unless the default network speaks for the action, and people differ on it."""
        if self._given and action in self._given.variables:
            return None
        return levels if (levels := Levels.of(action, self._losses.get(action))).highest else None

    def _is_default(self, action: str) -> bool:
        return action in self.network.variables and self._levels(action) is not None

    def as_utility(self, answer: Answer) -> Answer:
        """The answer, with the utility that it compares the action to as its `split`."""
        if answer.loss is not None:
            return answer._replace(split=1 - answer.loss)
        if (levels := self._levels(answer.action)) is None:
            return answer
        # Odds beyond anyone's still put the user at the end of the levels, and no further.
        place = levels.place_of_split(answer.split)
        place = max(place, _MARGIN) if answer.pick == "gamble" else min(place, levels.last - _MARGIN)
        return answer._replace(split=1 - levels.loss_at(min(max(place, -1), levels.last + 1)))

    def in_money(self, question: Question, rate: Rate) -> Question:
        """A question whose `split` is a utility, as it is put to the user."""
        split, loss = question.split, 1 - question.split
        if levels := self._levels(question.action):
            # The levels lie far enough apart for a round sum.
            loss = float(f"{loss * rate.amount:.2g}") / rate.amount
            split = levels.split_for(loss)
        amount = round(loss * rate.amount, 6)
        return question._replace(split=max(split, 0), amount=amount, currency=rate.currency, loss=round(loss, 12))

    @cached_property
    def network(self) -> "Network":
        """It has a variable for every action, and may have others that tie them together."""
        from policyengine.utility.default_network import default_variables
        from policyengine.utility.network import Network

        if self._given is None:
            return Network(default_variables(table("utilities")["actions"] | self.utilities, self._losses))
        missing = [name for name in self.utilities if name not in self._given.variables]
        if not missing:
            return self._given
        return Network({**self._given.variables, **default_variables(missing, self._losses)})

    def given(self, answers: Iterable[Answer]) -> "Belief":
        """What these answers, weightiest first, lead us to believe."""
        from policyengine.utility.belief import Belief
        from policyengine.utility.easy_going import kept_to_themselves

        as_utilities = [self.as_utility(answer) for answer in answers]
        bounds, _ = reconcile(it for it in as_utilities if self._is_default(it.action))
        return Belief(self.network.with_apart(kept_to_themselves(self.network, bounds)), as_utilities)

    def warnings(self) -> list[Diagnostic]:
        defaults = table("utilities")
        known = self._given.variables if self._given else defaults["actions"]
        if not (missing := [name for name in self.utilities if name not in known and name not in self._losses]):
            return []
        listing = ", ".join(missing[:_MOST_NAMED])
        if len(missing) > _MOST_NAMED:
            listing += f" and {len(missing) - _MOST_NAMED} more"
        if self._given is None:
            message = f"no utility is known for {listing}; {1 - defaults['unknown']['loss']} stands in"
            return [warning("missing-utility", message, "give each a `loss`, or use --network")]
        hint = suggest(missing[0], known.keys() - self.utilities.keys(), "add a variable for each")
        message = f"no variable for {listing}; default utilities stand in"
        return [warning("missing-utility", message, hint).at(self._path)]
