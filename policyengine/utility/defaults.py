"""The default losses in `rules/utilities.toml`, and the levels that people are spread over. No numpy is needed."""

import math
from typing import Any, NamedTuple

from policyengine.model.knowledge import table

LEAST_DRAWN, MOST_DRAWN = 0.001, 200


class Rate(NamedTuple):
    """The money that one unit of cost is worth."""

    amount: float
    currency: str


def default_rate() -> Rate:
    return Rate(float(table("utilities")["rate"]), table("utilities")["currency"])


def place_of_loss(loss: float) -> float:
    """From 0 to 1, along a drawing in which each tenfold step is as long as any other."""
    return math.log(min(max(loss, LEAST_DRAWN), MOST_DRAWN) / LEAST_DRAWN, MOST_DRAWN / LEAST_DRAWN)


def entry_for(action: str) -> dict[str, Any]:
    defaults = table("utilities")
    entry: dict[str, Any] = defaults["actions"].get(action, defaults["unknown"])
    return entry


def kind_of_harm(action: str) -> str | None:
    """None for an action of the user's own."""
    entry = entry_for(action)
    if "kind" not in entry and "follows" in entry:
        return kind_of_harm(entry["follows"])
    return entry.get("kind")


class Levels(NamedTuple):
    """The losses that an action may have. A place is 0 at the highest of them, and 1 at the next."""

    highest: float
    ratio: float
    last: int
    """The place of the lowest."""
    odds: tuple[float, float]
    """The splits that stand for the highest and the lowest."""

    @classmethod
    def of(cls, action: str, loss: float | None = None) -> "Levels":
        """Around the mean `loss`, or else the default one."""
        people, entry = table("utilities")["people"], entry_for(action)
        ratio, count = people["ratio"], people["levels"]
        highest = (entry["loss"] if loss is None else loss) * count / sum(ratio**-place for place in range(count))
        low, high = entry.get("odds", table("utilities")["unknown"]["odds"])
        return cls(highest, ratio, count - 1, (low, high))

    def loss_at(self, place: float) -> float:
        return float(round(self.highest * self.ratio**-place, 12))

    def place_of_split(self, split: float) -> float:
        low, high = self.odds
        return round((split - low) / (high - low) * self.last, 6)

    def split_for(self, loss: float) -> float:
        """The split that parts the levels as this loss does."""
        low, high = self.odds
        place = math.floor(math.log(self.highest / loss, self.ratio)) + 0.5
        return round(min(max(low + place / self.last * (high - low), 0), 1), 4)
