"""Play's Data safety form as ticks."""

from collections.abc import Iterator, Sequence

from policyengine.apps.answers import COLLECTED, SHARED, Claim, purposes, terms_of
from policyengine.apps.labels import play_form
from policyengine.apps.labels.entries import contradiction, gap, read_term, some_types
from policyengine.apps.labels.label import Label
from policyengine.apps.labels.play_rows import Row, repeats, rivals
from policyengine.inputs.items import Item
from policyengine.model.diagnostics import Diagnostic, quote
from policyengine.support.text import listing

_PLAY_HANDLINGS = {"ONLY_COLLECTED": {COLLECTED}, "ONLY_SHARED": {SHARED}, "COLLECTED_AND_SHARED": {COLLECTED, SHARED}}


def read_play(file: Item) -> Label:
    label = Label("play", file)
    export = play_form.Export.read(file)
    label.extras += export.lost
    chosen: dict[str, int | None] = {}
    described: dict[str, int | None] = {}
    for row in export.rows:
        if not row.is_ticked:
            continue
        if row.question.startswith("PSL_DATA_TYPES"):
            if type := read_term(label, row.response, terms_of("play", "data"), row.line):
                label.claims.setdefault(type, set())
                chosen[type] = row.line
        elif row.question.startswith(play_form.USAGE):
            name, _, asked = row.question.removeprefix(play_form.USAGE).partition(":")
            type = read_term(label, name, terms_of("play", "data"), row.line)
            if type and (claims := _usage_claims(label, asked, row)):
                label.claims[type] |= claims
                described.setdefault(type, row.line)
            elif type and asked == play_form.EPHEMERAL:
                label.ephemeral.add(type)
    for type, line in chosen.items():
        label.gaps += (gap(file, line, message) for message in _open_questions(label, type))
    for row in export.rows:
        if row.question == play_form.COLLECTS and row.is_ticked and not label.claims:
            label.gaps.append(gap(file, row.line, "your label says that data is collected, but not which"))
    first = {row.value for row in export.rows if row.question == play_form.COLLECTS}
    label.says_none = "false" in first and "true" not in first and not label.claims
    label.contradictions += _denials(label, file, export.rows)
    label.contradictions += _double_answers(file, export.rows)
    for type, line in described.items():
        if type not in chosen:
            message = f"it says how {label.type_id(type)} is used, but does not tick it among the types of data"
            label.contradictions.append(contradiction(file, line, message, "tick it, or clear its answers"))
    return label


def _usage_claims(label: Label, asked: str, row: Row) -> set[Claim]:
    if asked == play_form.HANDLING:
        return _PLAY_HANDLINGS.get(row.response.removeprefix("PSL_DATA_USAGE_"), set())
    if asked in play_form.PURPOSES and (use := read_term(label, row.response, terms_of("play", "purposes"), row.line)):
        return {play_form.PURPOSES[asked]._replace(purpose=use)}
    return set()


def _open_questions(label: Label, type: str) -> Iterator[str]:
    claims, name = label.claims[type], label.type_id(type)
    if claims.isdisjoint([COLLECTED, SHARED]):
        yield f"your label ticks {name}, but does not say whether it is collected or shared"
    for claim in (COLLECTED, SHARED):
        if claim in claims and not purposes(claims, claim.aspect):
            yield f"your label does not say for what purpose {name} is {claim}"


def _denials(label: Label, file: Item, rows: Sequence[Row]) -> Iterator[Diagnostic]:
    """Play asks about types of data only after a yes to its first question."""
    first = [row for row in rows if row.question == play_form.COLLECTS]
    if label.claims and not any(row.is_ticked for row in first):
        is_denied = any(row.value == "false" for row in first)
        says = "says that nothing is collected or shared" if is_denied else "does not say that any data is collected"
        line = first[0].line if first else None
        yield contradiction(
            file, line, f"it {says}, yet names {some_types(label)}", f"set {play_form.COLLECTS} to true"
        )


def _double_answers(file: Item, rows: Sequence[Row]) -> Iterator[Diagnostic]:
    for first, *others in repeats(rows):
        for row in others:
            if row.says != first.says:
                message = f"it gives {quote(row.response or row.question)} another answer at line {first.line}"
                yield contradiction(file, row.line, message, "remove one of the two rows")
    for choices in rivals(rows):
        message = f"it ticks {listing(row.name for row in choices)}, which rule each other out"
        yield contradiction(file, choices[0].line, message, "clear what is not true")
