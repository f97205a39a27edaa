"""What both commands say besides their result."""

from collections.abc import Iterator

from policyengine.apps.inventory import Inventory
from policyengine.apps.labels.label import Label
from policyengine.apps.labels.needs import Needs
from policyengine.apps.labels.questions import questions
from policyengine.apps.labels.unknowns import silent_manifests
from policyengine.apps.summary import left_out_notes, undeclared_notes
from policyengine.cli.terminal import show_diagnostics
from policyengine.support.text import listing, paragraph


def caveats(label: Label, needs: Needs, inventory: Inventory) -> Iterator[str]:
    """The questions for the team, and the dependencies that the result does not cover."""
    show_diagnostics(dict.fromkeys(fault for _, manifest in needs.manifests for fault in manifest.unread))
    yield from open_questions(label, needs, inventory)
    yield from not_covered(needs, inventory)


def open_questions(label: Label, needs: Needs, inventory: Inventory) -> Iterator[str]:
    if asked := list(questions(label, needs, inventory.project)):
        yield "Questions, which fail nothing"
        yield from (paragraph(question, 4, "  ") for question in asked)


def not_covered(needs: Needs, inventory: Inventory) -> Iterator[str]:
    if any(need.declared_by == "table" for need in needs.answers):
        yield paragraph("The table of SDKs stood in where no manifest was found. It may be out of date.")
    if assumed := [sdk.dependency.name for sdk in needs.shipped if sdk.is_assumed]:
        yield paragraph(
            f"Nothing tells which products of {listing(assumed)} are linked, so the usual ones are assumed."
        )
    if silent := silent_manifests(needs):
        yield paragraph(f"The manifest of {listing(silent)} does not say what is collected.")
    yield from map(paragraph, undeclared_notes(needs.unknown, needs.store))
    yield from map(paragraph, left_out_notes(inventory, needs.store))
