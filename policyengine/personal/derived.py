"""Expected utilities under the default network, kept in the profile so that a verdict needs no numpy.

They are filed under a digest of what they follow from, so a stale entry is never found.
"""

import hashlib
from collections.abc import Mapping, Sequence

from policyengine.model.knowledge import table
from policyengine.profile import Answer, Profile
from policyengine.utility.answers import applying
from policyengine.utility.priors import Prior


def digest(answers: Sequence[Answer]) -> str:
    facts = table("utilities"), [(answer.action, answer.split, answer.pick, answer.loss) for answer in answers]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _solved(answers: Sequence[Answer]) -> Mapping[str, float]:
    return Prior([answer.action for answer in answers]).given(answers).utilities


def store_derived(profile: Profile) -> None:
    """Brings them up to date, after the answers have changed."""
    snapshot = profile.snapshot()
    services = {answer.service for answer in snapshot.answers}
    needed = {digest(answers): answers for answers in (applying(snapshot.answers, each) for each in services)}
    if needed.keys() != snapshot.derived.keys():
        profile.set_derived({key: snapshot.derived.get(key) or _solved(answers) for key, answers in needed.items()})
