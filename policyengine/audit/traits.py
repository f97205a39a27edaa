"""What rules can ask of a declaration besides its statements, as an exception records it."""

import math
from typing import NamedTuple

from policyengine.audit.naming import CAPTURE
from policyengine.model.policy import SDK_TABLE, UNDECLARED, Policy
from policyengine.support.periods import about_days, told_apart


class Traits(NamedTuple):
    """None is for what was not recorded, and sets no bound."""

    apis: tuple[str, ...] | None = None
    """Apple's required-reason APIs, and the reasons for them."""
    cookie_days: float | None = None
    """The age of the longest cookie."""

    @classmethod
    def of(cls, policy: Policy) -> "Traits":
        has_no_code = policy.vendor or policy.format == CAPTURE
        # With no manifest, no API has been reviewed, so any that comes to light is new.
        is_unknown = policy.format in (SDK_TABLE, *UNDECLARED)
        apis = () if is_unknown else (*sorted(policy.apis), *sorted(policy.api_reasons))
        days = policy.cookie_days
        return cls(
            apis=None if has_no_code and not apis else apis,
            cookie_days=None if days is None or days == math.inf else round(days, 4),
        )

    def worsening(self, new: "Traits") -> dict[str, list[str]]:
        """Each way in which the new are worse, under its heading."""
        found = {}
        if self.apis is not None and (added := [api for api in new.apis or () if api not in self.apis]):
            found["new APIs or reasons"] = added
        if self.cookie_days is not None and (new.cookie_days is None or new.cookie_days > self.cookie_days):
            if new.cookie_days is None:
                found["longer cookies"] = [f"{about_days(self.cookie_days)} → not stated"]
            else:
                found["longer cookies"] = [" → ".join(told_apart(self.cookie_days, new.cookie_days))]
        return found
