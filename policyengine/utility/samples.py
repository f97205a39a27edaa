"""Many people's utilities, each known exactly, within bounds or not at all."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from policyengine.inputs.document import Document
from policyengine.inputs.tables import Row, read_table
from policyengine.model.diagnostics import Diagnostic, InputError, error, quote, warning
from policyengine.utility.answers import Bounds
from policyengine.utility.default_network import default_variables
from policyengine.utility.elimination import Array
from policyengine.utility.network import LOWEST_UTILITY

Person = Mapping[str, Bounds]

_GAPS = frozenset({"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none"})
_CODES_FOR_A_GAP = ("-99", "-999")


class ActionSamples(NamedTuple):
    """One action's outcomes, and which of them each person may have: a row for an outcome, a column for a person."""

    outcomes: Array
    allowed: Array


def read_people(document: Document, actions: Collection[str]) -> tuple[list[Person], list[Diagnostic]]:
    """A table with a row for each person and a column for each action. Columns of other things are left out."""
    table = read_table(document, lambda names: any(name in actions for name in names)) or read_table(
        document, lambda names: sum(name[:1].isalpha() for name in names) >= 2
    )
    if table is None:
        raise document.failure(error("bad-table", "no row names the actions", "start with a row like spam,junk_mail"))
    cells: dict[str, list[Bounds | Row | None]] = {name: [] for name in table.columns}
    coded: list[Diagnostic] = []
    for row in table.rows:
        for name, column in cells.items():
            column.append(_cell(row, name))
            if not coded and name in actions and (code := row.cells[name]) in _CODES_FOR_A_GAP:
                hint = f"if it is a utility, write {code}.01"
                found = warning("gap-code", f"{code} is taken for no answer, here and below", hint)
                coded.append(found.at(row.source, row.line))
    notes = []
    for name, column in list(cells.items()):
        if not _holds_utilities(column, name in actions):
            del cells[name]
            hint = "check its name, if it is meant to be an action"
            notes.append(warning("ignored-column", f"column {quote(name)} holds no utilities", hint))
        elif wrong := next((cell for cell in column if isinstance(cell, Row)), None):
            hint = f"write 1 less the loss, which gives {LOWEST_UTILITY:,} to 1, or leave the cell empty"
            raise wrong.failure(name, "is not a utility", hint)
    people: list[Person] = [
        {name: cell for name, cell in zip(cells, row, strict=True) if isinstance(cell, Bounds)}
        for row in zip(*cells.values(), strict=True)
    ]
    return people, coded + [note.at(document.source) for note in notes]


def _holds_utilities(column: Sequence[Bounds | Row | None], is_action: bool) -> bool:
    """Under another name, most cells must lie from 0 to 1, since a score or a longitude can be negative too."""
    filled = [cell for cell in column if cell is not None]
    if is_action:
        return bool(filled)
    return 2 * sum(isinstance(cell, Bounds) and cell.low >= 0 for cell in filled) > len(filled)


def _cell(row: Row, column: str) -> Bounds | Row | None:
    """A utility, None for a gap, or the row if the cell is neither."""
    if row.cells[column].lower() in _GAPS or row.cells[column] in _CODES_FOR_A_GAP:
        return None
    try:
        utility = row.number(column)
    except InputError:
        return row
    return Bounds(utility, utility) if utility is not None and LOWEST_UTILITY <= utility <= 1 else row


def columns(people: Sequence[Person], levels: int) -> dict[str, ActionSamples]:
    names = sorted({name for person in people for name in person})
    unknown = Bounds()
    return {name: _column(name, np.array([it.get(name, unknown) for it in people]), levels) for name in names}


def _column(name: str, bounds: Array, levels: int) -> ActionSamples:
    low, high = bounds.T
    exact = low == high
    if not exact.any():
        outcomes, bins = default_variables([name])[name].outcomes, np.zeros(0, int)
    else:
        outcomes, bins = _binned(low[exact], levels)
    distance = np.maximum(low - outcomes[:, None], outcomes[:, None] - high).clip(0)
    allowed = distance == distance.min(0)
    allowed[:, exact] = np.arange(len(outcomes))[:, None] == bins
    return ActionSamples(outcomes, allowed.astype(float))


def _binned(values: Array, levels: int) -> tuple[Array, np.ndarray]:
    """Few values stand as they are. Many go into bins of equal count, each at its mean, which keeps the whole mean."""
    distinct, bins = np.unique(values, return_inverse=True)
    if len(distinct) <= levels:
        return distinct, bins
    ordered = np.sort(values)
    middle_rank = (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / 2
    bins = np.unique((middle_rank * levels / len(values)).astype(int), return_inverse=True)[1]
    return (np.bincount(bins, values) / np.bincount(bins)).round(9), bins
