"""Writes docs/mappings.md from the tables under rules/formats/. Run it after changing one."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from policyengine.model.knowledge import table
from policyengine.model.vocabulary import VOCABULARY

PAGE = Path(__file__).with_name("mappings.md")

_INTRODUCTION = """\
# Mappings

These tables translate each [format](formats.md)'s values into our names, which `policyengine vocabulary` lists. A value
that stands for several names is [broad](check.md#named-broad-and-unreadable-terms).
`python docs/generate_mappings.py` writes this page from `rules/formats/`."""


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _table(title: str, columns: list[str], rows: Iterable[list[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return f"### {title}\n\n" + "\n".join("| " + " | ".join(cells) + " |" for cells in lines)


def _apple() -> Iterator[str]:
    apple, store = table("formats/apple"), table("formats/app-store")

    def both(kind: str, name: str) -> list[str]:
        return [_names([name]), _names(theirs for theirs, same in store[kind].items() if same == name)]

    yield "## Apple privacy manifests and App Store details"
    yield (
        f"In a manifest, a data type has the prefix `{apple['data_prefix']}`, a purpose `{apple['purpose_prefix']}`\n"
        f"and an API `{apple['api_prefix']}`. An entry that tracks also has the purpose "
        f"{_names(apple['tracking']['purposes'])}, with the recipient {_names(apple['tracking']['recipients'])}."
    )
    rows = ([*both("data", name), _names(units)] for name, units in apple["data"].items())
    yield _table("Data types", ["Manifest", "App Store", "Units"], rows)
    rows = (
        [
            *both("purposes", name),
            _names(use["purposes"]),
            _names(use.get("unlinked", use["purposes"])),
            _names(use.get("recipients", ())),
        ]
        for name, use in apple["purposes"].items()
    )
    yield _table("Purposes", ["Manifest", "App Store", "If linked", "If not linked", "Further recipients"], rows)
    rows = ([_names([name]), meaning] for name, meaning in store["protections"].items())
    yield _table("App Store protections", ["Protection", "Read as"], rows)
    rows = ([_names([name]), _names(reasons)] for name, reasons in apple["apis"].items())
    yield _table("APIs", ["API", "Reasons that `validate` allows"], rows)


def _play() -> Iterator[str]:
    play = table("formats/play")
    yield "## Google Play Data safety"
    yield f"Every value has the prefix `{play['prefix']}`. Collected data has the recipient `ours`."
    yield _table("Data types", ["Type", "Units"], ([_names([name]), _names(it)] for name, it in play["data"].items()))
    rows = (
        [
            _names([name]),
            _names(use["purposes"]),
            _names(use.get("shared_with", ["other_recipient"])),
            _names(use.get("not_ruled_out", [])),
        ]
        for name, use in play["purposes"].items()
    )
    yield _table("Purposes", ["Purpose", "Ours", "Recipient, if shared", "Not ruled out, if shared"], rows)


def _tcf() -> Iterator[str]:
    tcf = table("formats/tcf")
    yield "## TCF vendor lists and storage disclosures"
    for title, kind in (("Data categories", "data"), ("Storage types", "storage")):
        rows = ([name, entry["label"], _names(entry["data"])] for name, entry in tcf[kind].items())
        yield _table(title, ["Id", "Meaning", "Units"], rows)
    for kind in ("purposes", "specialPurposes", "features", "specialFeatures"):
        rows = (
            [
                name,
                use["label"],
                _names(use.get("purposes", ())),
                _names(use.get("recipients", ["ours"] * ("purposes" in use))),
                _names(use.get("data", ())),
            ]
            for name, use in tcf[kind].items()
        )
        yield _table(f"`{kind}`", ["Id", "Meaning", "Purposes", "Recipients", "Adds the units"], rows)


def _p3p() -> Iterator[str]:
    covered = table("formats/p3p")["categories"]
    rows = (
        [_names([name]), _names(covered.get(name) or sorted(VOCABULARY.expand("data", [name])))]
        for name in sorted(VOCABULARY.categories)
    )
    yield "## P3P"
    yield _table("Categories", ["Category", "Units that its definition covers"], rows)


def page() -> str:
    return "\n\n".join([_INTRODUCTION, *_apple(), *_play(), *_tcf(), *_p3p()]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
