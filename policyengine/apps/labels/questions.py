"""What only the team can answer: permissions, and data that an SDK collects only if the app asks it to."""

from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase

from policyengine.apps.answers import TRACKING
from policyengine.apps.labels.access import access_in, files_that_ask
from policyengine.apps.labels.label import Label
from policyengine.apps.labels.needs import Needs
from policyengine.apps.project import Project
from policyengine.model.diagnostics import InputError
from policyengine.model.knowledge import table
from policyengine.support.text import listing

_TRACKING_KEY = "NSUserTrackingUsageDescription"


def questions(label: Label, needs: Needs, project: Project) -> Iterator[str]:
    """None asks whether a type is collected if it is on the label, or is an omission already."""
    answered = label.claims.keys() | {need.answer.type for need in needs.firm}
    asked: set[str] = set()
    for file in files_that_ask(project):
        try:
            asked.update(access_in(file, project, label.store))
        except InputError as failure:
            fault = failure.diagnostics[0]
            yield f"Which permissions does {file.source} ask for? At line {fault.line or 1}: {fault.message}."
    reasons: dict[str, list[str]] = defaultdict(list)
    for name in sorted(asked):
        for pattern, types in table("apps/permissions")[label.store].items():
            whole = f"NS{pattern}UsageDescription" if label.store == "apple" else f"*.{pattern}"
            if answered.isdisjoint(types) and fnmatchcase(name, whole):
                reasons[types[0]].append(name.removeprefix("android.permission."))
    for type, names in reasons.items():
        yield f"Does {label.type_id(type)} leave the device? The app has {listing(names)}."
    optional: dict[str, list[str]] = defaultdict(list)
    for need in needs.answers:
        if need.answer.type not in answered:
            optional[need.answer.type].append(need.sdk)
    for type, sdks in optional.items():
        yield f"Is {label.type_id(type)} collected? By the table, that depends on how the app uses {listing(sdks)}."
    for sdk in needs.shipped if label.store == "apple" else ():
        undeclared = [answer.type for answer in sdk.answers_left_undeclared() if answer.type not in answered]
        if types := listing(map(label.type_id, undeclared)):
            yield f"Does {sdk.dependency.name} collect {types}? The table says so, and its manifest names no data."
    for type in sorted(label.ephemeral):
        if collectors := listing(need.sdk for need in needs.firm if need.answer.type == type):
            yield f"Is {label.type_id(type)} ephemeral, as the label says, even where it goes to {collectors}?"
    claims = [*label.claims.values(), *(need.answer.claims for need in needs.firm)]
    if not any(TRACKING in each for each in claims):
        if _TRACKING_KEY in asked:
            yield f"Which data is used for tracking? The app has {_TRACKING_KEY}, and the label names none."
        if silent := needs.tracking_without_data():
            yield f"Which data is used for tracking? The manifest of {listing(silent)} tracks, but names none."
