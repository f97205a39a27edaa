"""An omission that a team has reviewed, as the baseline keeps it."""

import json
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from policyengine.inputs.records import Record
from policyengine.support.text import plain

if TYPE_CHECKING:
    from policyengine.apps.labels.omissions import Omission

KEY = "omission"


class Waiver(NamedTuple):
    """It lapses when another SDK brings the data, or when more is missing. None stands for any."""

    type: str
    """As the label spells it, which also tells the store. Or `UNREADABLE`, for one SDK's unknown entries."""
    reason: str
    sdks: tuple[str, ...] | None
    missing: tuple[str, ...] | None
    expires: date | None = None

    @classmethod
    def of(cls, omission: "Omission", reason: str) -> "Waiver":
        return cls(omission.name, reason, tuple(map(plain, omission.sdks)), tuple(omission.missing))

    @classmethod
    def read(cls, record: Record) -> "Waiver":
        fields = record.fields((KEY, "reason", "sdks", "missing", "expires"), required=[KEY, "reason"])
        if not (reason := fields["reason"].text()):
            raise fields["reason"].failure("the reason is empty", "say why this omission is acceptable")
        sdks, missing = (
            tuple(item.text() for item in fields[key].items()) if key in fields else None for key in ("sdks", "missing")
        )
        expires = fields["expires"].date() if "expires" in fields else None
        return cls(fields[KEY].text().upper(), reason, sdks, missing, expires)

    def lines(self) -> Iterator[str]:
        yield f"- {KEY}: {self.type}"
        for key, value in (("reason", plain(self.reason)), ("sdks", self.sdks), ("missing", self.missing)):
            yield f"  {key}: {json.dumps(value, ensure_ascii=False)}"
        if self.expires:
            yield f"  expires: {self.expires}"

    def is_about(self, omission: "Omission") -> bool:
        if omission.is_per_sdk and self.sdks is not None and plain(omission.sdks[0]) not in self.sdks:
            return False
        return self.type.upper() == omission.name.upper()

    def lapsed(self, omission: "Omission") -> tuple[str, ...]:
        """The ways in which the omission goes beyond what was reviewed."""
        now = self.of(omission, self.reason)
        sdks = [f"also by {sdk}" for sdk in now.sdks or () if self.sdks is not None and sdk not in self.sdks]
        claims = [f"also {it}" for it in now.missing or () if self.missing is not None and it not in self.missing]
        return (*sdks, *claims)
