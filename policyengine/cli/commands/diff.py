from collections import Counter
from collections.abc import Iterator, Mapping

import click

from policyengine.audit.diff import DeclarationChange, changes, newly_counted, renamed_hosts
from policyengine.audit.naming import Selection
from policyengine.audit.passed_over import PassedOver
from policyengine.audit.practices import GROWTH_LABELS
from policyengine.audit.projects import with_sdks
from policyengine.audit.traffic import WORDS
from policyengine.audit.versions import Version, host_versions
from policyengine.captures import CaptureJudge
from policyengine.cli.inputs import items_of, only_option, passed_over_option
from policyengine.cli.options import FILE, format_option, input_format_option, with_engine
from policyengine.cli.project import sdk_table_option
from policyengine.cli.terminal import show_json
from policyengine.engine.engine import Engine
from policyengine.inputs.items import Item, nothing_found
from policyengine.model.diagnostics import InputError, raise_errors
from policyengine.model.policy import Policy
from policyengine.reports.terminal import wrapped
from policyengine.support.text import counted, listing, plain

_MOST_LISTED = 10


@click.command()
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@with_engine
@only_option
@sdk_table_option
@passed_over_option
@input_format_option
@format_option()
def diff(
    old: str,
    new: str,
    engine: Engine,
    only: tuple[str, ...],
    sdk_table: str | None,
    list_passed_over: bool,
    input_format: str | None,
    output: str,
) -> None:
    """Compare two versions of a privacy policy, an app, a vendor list or a capture, and say what got worse.

    Exits with 1 if something got worse, 0 if nothing did, and 2 for an input that cannot be read.

    \b
    Example:
      policyengine diff last-release.ipa MyApp.ipa
    """
    selection, matched = Selection(only), set[str]()
    deleted: list[Policy] = []
    judge_capture = CaptureJudge(engine)

    def is_selected(policy: Policy) -> bool:
        matched.update(selectors := selection.matching(policy))
        return bool(selectors or not selection)

    def hosts_in(capture: Item, passed_over: PassedOver) -> Iterator[Version]:
        hosts, notes = judge_capture(capture)
        passed_over.notes += [note for note in notes if note not in passed_over.notes]
        return host_versions(
            engine, (host for host in hosts if host.policy and is_selected(host.policy)), capture.within
        )

    def versions(argument: str, passed_over: PassedOver) -> Iterator[Version]:
        found = False
        for item in with_sdks(argument, items_of(argument), passed_over, sdk_table, every=True):
            contents = item.read(input_format)
            found = found or bool(contents.policies or contents.capture)
            deleted.extend(contents.deleted)
            if contents.capture:
                yield from hosts_in(contents.capture, passed_over)
            elif not contents.policies and item.within is not None:
                passed_over.add(item.source, contents.unrequested)
            for policy in filter(is_selected, contents.policies):
                yield Version.of(engine, policy, item.within, item.url)
        if not found:
            raise InputError(nothing_found(argument))

    passed_over = PassedOver(files=[] if list_passed_over else None)
    before = list(versions(old, passed_over))
    # The files of both sides count, but the notes are about what there is to do now.
    passed_over = PassedOver(passed_over.files, passed_over.count, passed_over.unrequested)
    after = list(versions(new, passed_over))
    raise_errors(selection.unmatched(matched, deleted))
    tally: Counter[str] = Counter()
    for change in sorted(changes(engine, before, after), key=lambda change: not change.worse):
        tally[change.status] += 1
        if change.worse:
            tally["worse"] += 1
        if output == "json":
            show_json(change.to_dict())
        else:
            click.echo("\n".join(_lines(change, engine)) + "\n")
    if output == "text":
        statuses = ", ".join(f"{tally[status]:,} {status}" for status in ("changed", "added", "removed"))
        worse = f"{tally['worse']:,} got worse" if tally["worse"] else "Nothing got worse"
        judged = sum(not version.is_only_counted for version in after)
        noun = "host" if after and all(version.is_host for version in after) else "declaration"
        click.echo(f"{counted(judged, noun)}: {statuses}. {worse}.")
    notes = passed_over.notes
    if added := newly_counted(before, after):
        notes.insert(0, f"New, and with no declaration to compare: {listing(added, _MOST_LISTED)}.")
    if renamed := renamed_hosts(before, after):
        notes.insert(0, f"Taken for earlier hosts under new generated names: {listing(renamed, _MOST_LISTED)}.")
    for line in passed_over.lines():
        click.echo(line, err=output == "json")
    click.get_current_context().exit(int(tally["worse"] > 0))


def _as_said(names: list[str], broad_words: Mapping[str, str]) -> list[str]:
    """A term that broad words only may cover is not told as if it had been named."""
    return list(dict.fromkeys(broad_words.get(name, name) for name in names))


def _listed_by(change: DeclarationChange) -> list[str]:
    if change.origin != "listed":
        return []
    if not change.is_host:
        return ["the table of SDKs"]
    # The signs are from the capture itself.
    is_listed = any(change.gained) or change.actions or any(change.lost)
    return ["its data, uses and actions are from a list, for its kind of service; not seen"] if is_listed else []


def _lines(change: DeclarationChange, engine: Engine) -> Iterator[str]:
    mark, colour = ("WORSE", "red") if change.worse else ("OK", "green")
    new = "not judged" if change.is_only_counted else change.new
    verdicts = " → ".join(dict.fromkeys(filter(None, (change.old, new))))
    yield f"{click.style(mark.ljust(6), fg=colour, bold=True)} {plain(change.name)}: {change.status}, {verdicts}"
    lost = [*change.lost.data, *change.lost.purposes, *change.lost.recipients, *change.lost.uses]
    details = [
        ("new signs of", [WORDS[what] for what in change.seen]),
        *zip(GROWTH_LABELS, (_as_said(names, change.new_words) for names in change.gained), strict=True),
        ("new domains", change.domains),
        ("new actions", [engine.catalogue.actions[name].short for name in change.actions]),
        ("now says", change.cautions),
        ("no manifest", ["it is still there, and no longer declares"] if change.undeclared else []),
        ("unclear", ["it does not say clearly what it does"] if change.obscured and not change.undeclared else []),
        ("newly unreadable", [f"“{words}”" for words in change.unreadable]),
        ("origin", _listed_by(change)),
        ("dropped", _as_said(lost, change.old_words)),
        ("dropped domains", change.dropped_domains),
        ("shorter retention", [it.partition(":")[0] for it in change.lost.retention]),
        ("more choice", [it.partition(":")[0] for it in change.lost.choice]),
    ]
    for heading, names in details:
        if change.new and names:
            yield wrapped(listing(names, _MOST_LISTED), 21, f"  {heading:19}")
    for heading, sentences in (("now says", change.sentences.added), ("no longer says", change.sentences.withdrawn)):
        for number, sentence in enumerate(sentences[:_MOST_LISTED]):
            yield wrapped(f"“{sentence}”", 21, f"  {'' if number else heading:19}")
        if rest := sentences[_MOST_LISTED:]:
            yield wrapped(f"and {counted(len(rest), 'more sentence')}, which --format json lists", 21)
