"""An explanation as text."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import TYPE_CHECKING

from policyengine.engine import wording
from policyengine.engine.parts import NEGLIGIBLE, CitedStatement
from policyengine.support.text import WIDTH, counted, paragraph, plain

if TYPE_CHECKING:
    from policyengine.engine.explanation import Explanation

_BAR_WIDTH = 12
_MOST_SHOWN = 5
_ANSWER_INDENT = 21
_MOST_QUOTES = 4


def bar(share: float, width: int = _BAR_WIDTH) -> str:
    eighths = max(1, round(min(share, 1) * width * 8))
    return ("█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8]).rstrip().ljust(width)


def _match(statement: CitedStatement) -> str:
    place = f" at line {statement.line}" if statement.line else ""
    return f"matches the statement{place}: {statement.summary}"


class Layout:
    """Plain text. A terminal's layout overrides `styled`, and knows its own width."""

    width = WIDTH

    def styled(self, text: str, role: str) -> str:
        """The role is `heading`, `aside` or a verdict."""
        return text

    def heading(self, text: str) -> str:
        return "\n" + self.styled(text, "heading")

    def wrapped(self, text: str, indent: int = 0, first: str | None = None) -> str:
        return paragraph(text, indent, first, self.width)

    def lines(self, told: "Explanation", in_full: bool = False, all_rules: bool = False) -> Iterator[str]:
        title = f"{told.name} ({told.source})" if told.name and told.source else told.name or told.source or ""
        verdict = self.styled(self.styled(told.verdict.upper(), told.verdict), "heading")
        yield f"{verdict}  {plain(title)}".rstrip()
        yield self.wrapped(told.reason)
        if told.scope:
            yield self.wrapped(wording.scope(told.scope))
        if told.cost is None:
            return
        yield from self._overview(told)
        if in_full:
            yield from self._passed_over(told)
        yield from self._rule(told)
        if all_rules:
            yield from self._violations(told)
        yield from self._unreadable(told)
        yield from self._risks(told, None if in_full else _MOST_SHOWN)
        yield from self._cautions(told)
        yield from self._quoted(told)
        yield from self._profile(told)
        yield from self._advice(told)

    def _overview(self, told: "Explanation") -> Iterator[str]:
        if told.overview:
            yield self.heading("What its policy says, as read by machine")
        for found in told.overview:
            yield self.wrapped(found.answer, _ANSWER_INDENT, f"  {found.question}".ljust(_ANSWER_INDENT))
            yield from self._quotes(found.quotes, _ANSWER_INDENT)
            if found.link:
                yield self.wrapped(found.link, _ANSWER_INDENT)

    def _cautions(self, told: "Explanation") -> Iterator[str]:
        if told.cautions:
            yield self.heading("It also says") + " (not counted in the cost)"
            yield from (self.wrapped(caution, 4, "  ") for caution in told.cautions)

    def _quoted(self, told: "Explanation") -> Iterator[str]:
        if told.quoted:
            yield self.heading("The sentences that count most")
        for statement in told.quoted:
            place = f"Line {statement.line}: " if statement.line else ""
            yield self.wrapped(place + statement.summary, 4, "  ")
            yield from self._quotes(statement.quotes, 4)

    def _quotes(self, quotes: tuple[str, ...], indent: int) -> Iterator[str]:
        for quote in quotes[:_MOST_QUOTES]:
            yield self.styled(self.wrapped(f"“{quote}”", indent), "aside")
        if rest := quotes[_MOST_QUOTES:]:
            yield self.styled(self.wrapped(f"And {counted(len(rest), 'more sentence')}.", indent), "aside")

    def _passed_over(self, told: "Explanation") -> Iterator[str]:
        if told.passed_over:
            yield self.heading("Rules that do not apply")
        for rule in told.passed_over:
            place = f"{PurePath(rule.source).name}:{rule.line}" if rule.source else f"line {rule.line}"
            yield self.wrapped(f"Rule {rule.index} ({place}): {rule.description}", 4, "  ")
            for failure in rule.because:
                yield self.styled(self.wrapped(failure, 6, "    "), "aside")

    def _rule(self, told: "Explanation") -> Iterator[str]:
        if (rule := told.rule) is None:
            return
        yield self.heading(f"Rule {rule.index}") + plain(f" at {rule.source}:{rule.line}")
        yield from (self.wrapped(_match(statement), 2) for statement in told.matched)
        if rule.prompt:
            yield self.wrapped(f"asks you first: {rule.prompt_message or 'Do you want to go on?'}", 2)

    def _violations(self, told: "Explanation") -> Iterator[str]:
        if not told.violations:
            yield self.heading("No rule that blocks or limits is true of it")
            return
        yield self.heading("Every rule that objects")
        for found in told.violations:
            yield self.wrapped(wording.violation(found), 4, "  ")
            yield self.styled(plain(f"    at {found.source}:{found.line}"), "aside")
            yield from (self.styled(self.wrapped(_match(statement), 6, "    "), "aside") for statement in found.matched)

    def _unreadable(self, told: "Explanation") -> Iterator[str]:
        if others := [entry for entry in told.unreadable if entry not in told.reason]:
            yield self.heading("What could not be read")
            yield from (self.wrapped(entry, 4, "  ") for entry in others[:_MOST_SHOWN])
        if rest := others[_MOST_SHOWN:]:
            yield f"  And {counted(len(rest), 'more fault')}."

    def _risks(self, told: "Explanation", most: int | None) -> Iterator[str]:
        costs = [cost for cost in told.action_costs() if cost >= NEGLIGIBLE]
        totals = f"cost {told.cost:.2f}, against a tolerance of {told.tolerance:.2f}"
        if not costs:
            if told.origin and not told.capped and not told.unreadable:
                basis = "what is listed of it" if told.origin == "listed" else "what it declares"
                yield self.heading(f"Nothing of note follows from {basis}") + f" ({totals})"
            return
        yield self.heading("What could happen") + f" ({totals})"
        full = max(costs[0], told.tolerance or 0)
        digits = len(f"{costs[0]:.2f}")
        indent = _BAR_WIDTH + digits + 5
        for risk in told.first_actions(len(costs[:most])):
            figures = f"  {self.styled(bar(risk.cost / full), told.verdict)} {risk.cost:{digits}.2f}  "
            yield self.wrapped(f"{risk.sentence} ({wording.likelihood(risk)})", indent, figures)
            yield self.styled(self.wrapped(wording.cause(risk), indent), "aside")
        if most and (rest := costs[most:]):
            lesser = f"{counted(len(rest), 'lesser risk')}, which --explain lists"
            yield f"  {'':{_BAR_WIDTH}} {sum(rest):{digits}.2f}  {lesser}"

    def _profile(self, told: "Explanation") -> Iterator[str]:
        if (effect := told.profile) is None:
            return
        yield self.heading("Your profile")
        yield self.wrapped(wording.influence(effect), 2)
        if not effect.held:
            return
        yield self.wrapped(f"It has your {wording.labels(effect.held)}, at a cost of {effect.held_cost:.2f}.", 2)
        new = [risk for risk in told.actions if risk.cost >= NEGLIGIBLE and risk.name in effect.new]
        new.sort(key=lambda risk: risk.name not in effect.together)
        for risk in new[:_MOST_SHOWN]:
            label = "New, from the two together" if risk.name in effect.together else "New"
            yield self.wrapped(f"{label}: {risk.sentence}", 4, "  ")
        if rest := new[_MOST_SHOWN:]:
            yield f"  And {counted(len(rest), 'more new risk')}."
        elif not new:
            yield "  This adds nothing of note."

    def _advice(self, told: "Explanation") -> Iterator[str]:
        if told.advice:
            yield "\n" + self.styled(self.wrapped(told.advice), "heading")
        if told.verdict != "block" and told.completing:
            yield self.heading("Think twice before you give it more")
            yield from (self.wrapped(wording.completion(found), 4, "  ") for found in told.completing)
