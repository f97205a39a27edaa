"""A person's predictions as a short file in the text language for rules."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from policyengine.model.diagnostics import InputError, error
from policyengine.model.vocabulary import VOCABULARY
from policyengine.prediction import smart_home
from policyengine.prediction.allow_model import People
from policyengine.prediction.arrays import Floats, Mask, keys_of
from policyengine.prediction.model import Model
from policyengine.prediction.practices import AXES, every_flow, names_for, require_vocabulary
from policyengine.prediction.rows import Rows
from policyengine.preferences.text.layout import comment, quoted

CONFIDENCE = 0.85

_MOST_BOXES = 3
_WIDTH = 100
_HOME_PURPOSES = ("home_automation", "home_control", "home_safety")
_HOME_USES = f"set home_uses = [{', '.join(_HOME_PURPOSES)}]"
# An ordinary site's terms that are broad, or cannot be read, may cover uses at home too.
_AT_HOME = """(device is "*" or some statement (
readable data in [home] or purpose in [home_uses] and purpose only [home_uses]
))"""
_BEGIN = "# Survey, part {} of 2. New suggestions replace all from here to the end of this part."
_END = "# End of the survey's part {}."
_RECIPIENTS = {
    "comfort_third_party": ("other companies", "delivery, same, strangers"),
    "comfort_government": ("the government", "authorities"),
}


class GridBox(NamedTuple):
    """Each of some data, for each of some purposes."""

    data: Mask
    purposes: Mask

    @property
    def cells(self) -> Mask:
        return np.outer(self.data, self.purposes)


def boxes_within(wanted: Mask, harmless: Mask) -> list[GridBox]:
    """Few boxes, the largest first, that cover the wanted cells and no others but harmless ones."""
    allowed, left, boxes = wanted | harmless, wanted.copy(), list[GridBox]()
    seeds: list[Any] = [*allowed.T, *(allowed[:, purposes].all(axis=1) for purposes in allowed if purposes.any())]
    candidates = [np.outer(data, allowed[data].all(axis=0)) for data in seeds if data.any()]
    while left.any():
        boxes.append(_around(left & max(candidates, key=lambda cells: (cells & left).sum())))
        left &= ~boxes[-1].cells
    return boxes


def _around(cells: Mask) -> GridBox:
    return GridBox(np.asarray(cells.any(axis=1)), np.asarray(cells.any(axis=0)))


def _covered(boxes: Sequence[GridBox], like: Mask) -> Mask:
    return np.asarray(np.any([np.zeros_like(like), *(box.cells for box in boxes)], axis=0))


class _Grid:
    """The chance of allowing each datum for each purpose, over the other factors' levels."""

    def __init__(self, model: Model, answers: Rows) -> None:
        factors = dict(model.layout.factors)
        for factor, axis in AXES.items():
            # An answer counts even if the model was never trained on its datum or purpose.
            names = sorted(VOCABULARY.names(axis))
            said = np.compress(np.isin(keys_of(names), answers.levels[:, list(factors).index(factor)]), names).tolist()
            factors[factor] = [x for x in dict.fromkeys([*factors[factor], *said]) if VOCABULARY.knows(axis, x)]
        self.data, self.purposes = factors["data"], factors["purpose"]
        self.devices = [name for name in factors.get("device", ()) if name != smart_home.NOT_SPECIFIED]
        places = [list(factors).index(factor) for factor in AXES]
        levels = model.layout.keys(every_flow(factors.values()))
        chances = People(model.allow_model, answers).allow(np.zeros(1, np.intp), levels)
        chances = np.moveaxis(chances.reshape([*map(len, factors.values())]), places, [0, 1])
        self.chances: Floats = chances.reshape(len(self.data), len(self.purposes), -1)
        self.answered = np.full((len(self.data), len(self.purposes)), np.nan)
        """The person's latest answer. A denial for one device is not undone by allowing another."""
        self.refused_unexplained: list[str] = []
        """The data that they denied for a purpose that is not stated."""
        given, unstated = answers.having("allow"), keys_of([smart_home.NOT_SPECIFIED])[0]
        for flow, allow in dict(zip(map(tuple, given.levels), given.column("allow"), strict=True)).items():
            datum, purpose = keys_of(self.data) == flow[places[0]], flow[places[1]]
            if purpose == unstated and not allow:
                self.refused_unexplained += np.compress(datum, self.data).tolist()
            cell = np.outer(datum, keys_of(self.purposes) == purpose)
            self.answered[cell] = np.fmin(self.answered[cell], allow)

    def named(self, box: GridBox) -> tuple[list[str], list[str]]:
        data, purposes = (np.compress(*pair).tolist() for pair in zip(box, (self.data, self.purposes), strict=True))
        return data, purposes

    def condition(self, box: GridBox, operator: str) -> str:
        data, purposes = self.named(box)
        purposes = [name for level in purposes for name in names_for(level)]
        data = ["surveyed"] if box.data.all() else data
        return f"data {operator} [{', '.join(data)}] and purpose {operator} [{', '.join(purposes)}]"

    def either(self, boxes: Sequence[GridBox], operator: str) -> str:
        return "\nor ".join(self.condition(box, operator) for box in boxes)

    def some(self, boxes: Sequence[GridBox]) -> str:
        return _at_home(self.either(boxes, "in"))


def suggest_rules(model: Model, answers: Rows, confidence: float = CONFIDENCE, around: str = "import balanced") -> str:
    """Rules for the one person whose answers these are. Only a model of a real survey may suggest `accept`.

    They go before and after the text `around`, or in place of the suggestions that it holds.
    """
    require_vocabulary(model.layout)
    if answers.count_people() > 1:
        raise InputError(error("several-people", "the answers are of several people", "rules are for one person"))
    if not answers.has("allow") and not answers.has("comfort"):
        raise InputError(error("no-answers", "there are no answers to go by", "run `policyengine survey take` first"))
    grid = _Grid(model, answers)
    header = (
        f"Suggested by `policyengine survey rules` from {len(answers.having('allow'))} of your answers. {model.label} "
        "Read them, and change what you disagree with. Your own denials come first. The rules "
        "are for declarations that name a device, collect data about your home, or use data to run it."
    )
    surveyed = textwrap.fill(f"set surveyed = [{', '.join(grid.data)}]", _WIDTH, subsequent_indent="    ")
    unlikely = (grid.chances.max(axis=2) <= 1 - confidence) & np.isnan(grid.answered)
    blocks = boxes_within(unlikely, grid.answered == 0)[:_MOST_BOXES]
    first = [comment(header), f"{surveyed}\n{_HOME_USES}", *_denials(grid), *_likely_denials(grid, blocks, unlikely)]
    last = [
        comment("These are less strict, so your other rules come before them."),
        *_lesser_rules(grid, blocks, confidence, model.origin == "survey", list(_sharing(answers))),
    ]
    return _with_part(_with_part(around.strip(), 1, first), 2, last) + "\n"


def _with_part(text: str, number: int, rules: list[str]) -> str:
    begin, end = _BEGIN.format(number), _END.format(number)
    part = "\n\n".join([begin, *rules, end])
    before, _, rest = text.partition(begin)
    _, has_part, after = rest.partition(end)
    if has_part:
        return before + part + after
    return f"{part}\n\n{text}" if number == 1 else f"{text}\n\n{part}"


def _at_home(statement: str) -> str:
    return f"{_AT_HOME} and some statement (\n{statement}\n)"


def _denials(grid: _Grid) -> Iterator[str]:
    refused, places = grid.answered == 0, np.arange(len(grid.purposes))
    if own := [GridBox(data, places == place) for place, data in enumerate(refused.T) if data.any()]:
        exactly = "\nor ".join(f"{grid.condition(box, 'only')}\nand {grid.condition(box, 'in')}" for box in own)
        yield _rule(
            "Your own answers. Outside your home, they hold for a statement that is about exactly that.",
            'block "You said that you would not allow this"',
            f"{grid.some(own)} or some statement (\n{exactly}\n)",
        )
    if grid.refused_unexplained:
        data = ", ".join(dict.fromkeys(grid.refused_unexplained))
        every_purpose = " and ".join(f"purpose in [{name}]" for name in grid.purposes)
        unexplained = f"data in [{data}]\nand {every_purpose}"
        yield _rule(
            "Your own answers. A purpose that is not stated may be every one of these.",
            'block "You said that you would not allow this without a stated purpose"',
            f"some statement (\n{unexplained}\n) and {_AT_HOME} or some statement (\n"
            f"data only [{data}] and {unexplained}\n)",
        )


def _likely_denials(grid: _Grid, blocks: list[GridBox], unlikely: Mask) -> Iterator[str]:
    for box in blocks:
        why = f"A chance of at most {grid.chances[box.cells & unlikely].max():.0%} that you would allow any of these."
        yield _rule(why, 'block "You would very likely not allow this"', grid.some([box]))


def _lesser_rules(
    grid: _Grid, blocks: list[GridBox], confidence: float, may_accept: bool, sharing: list[str]
) -> Iterator[str]:
    refused, granted = grid.answered == 0, grid.answered == 1
    likely = (grid.chances.min(axis=2) >= confidence) & ~refused
    settled = refused | _covered(blocks, refused)
    if may_accept and grid.devices and (boxes := boxes_within(likely, likely)[:_MOST_BOXES]):
        yield _rule(
            f"A chance of at least {confidence:.0%} that you would allow each. The survey asks about the maker alone.",
            'accept "You would very likely allow all that it does"',
            f"device in [{', '.join(map(quoted, grid.devices))}] and every statement (\nrecipient only [ours] "
            f"and retention only [no_retention, stated_purpose] and (\n{grid.either(boxes, 'only')}\n)\n)",
        )
    if granted.any():
        allowed = grid.either(boxes_within(granted, granted), "only")
        yield _rule(
            "Your own answers: weigh it as usual, and do not ask again.",
            'weigh "You said that you would allow this"',
            f"{_AT_HOME} and every statement (\nrecipient only [ours] and (\n{allowed}\n)\n)",
        )
    doubtful = (grid.chances.mean(axis=2) < 0.5) & ~granted & ~settled
    if doubtful.any():
        yield _rule(
            "You would more likely deny than allow: block unless you say otherwise.",
            'block "You would probably not allow this" prompt "Allow this use of data from your home?"',
            grid.some(boxes_within(doubtful, settled)),
        )
    yield from sharing
    if (open_cells := ~(likely | granted | settled | doubtful)).any():
        yield _rule(
            "Uncertain, but you would more likely allow: weigh it as usual, and ask.",
            'weigh "You might not allow this" prompt "Allow this use of data from your home?"',
            grid.some(boxes_within(open_cells, ~granted)),
        )


def _sharing(answers: Rows) -> Iterator[str]:
    middle = (1 + len(smart_home.SCALES["comfort"])) / 2
    for column, (words, recipient) in _RECIPIENTS.items():
        if answers.has(column) and (comfort := np.nanmean(answers.column(column))) < middle:
            yield _rule(
                f"Your comfort with data going to {words} averaged {comfort:.1f} of 5.",
                f'block "Data from your home may go to {words}" prompt "Let it go to {words}?"',
                _at_home(f"data in [surveyed] and recipient in [{recipient}]"),
            )


def _rule(remark: str, head: str, condition: str) -> str:
    lines, depth = [comment(remark), head], 1
    for line in f"if {condition}".split("\n"):
        if line.startswith(")"):
            depth -= 1
        indent = "    " * depth
        lines.append(textwrap.fill(line, _WIDTH, initial_indent=indent, subsequent_indent=indent + "    "))
        if line.endswith("("):
            depth += 1
    return "\n".join(lines)
