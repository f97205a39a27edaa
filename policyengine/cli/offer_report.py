"""An appraisal of offers, on a terminal."""

from collections.abc import Iterator

from click import style

from policyengine.engine import wording
from policyengine.offers import Appraisal, Valuation
from policyengine.reports.terminal import wrapped
from policyengine.support.text import listing, plain

_WIDEST_NAME = 40


def best_choice_in_words(appraisal: Appraisal) -> str:
    if appraisal.best is None:
        if not (allowed := [it.worth for it in appraisal.valuations if not it.forbidden]):
            return "decline, since every offer enables something that you never allow"
        return f"decline, since the best offer that you allow is worth {max(allowed):+.2f}"
    return f"take {appraisal.best.offer.name}, worth {appraisal.best.worth:+.2f}"


def report(appraisal: Appraisal) -> Iterator[str]:
    if appraisal.best is None:
        yield style("DECLINE", fg="red", bold=True) + f"  {_why_none(appraisal)}"
    else:
        yield style("TAKE", fg="green", bold=True) + f"  {plain(appraisal.best.offer.name)}"
    width = min(max(len("offer"), *(len(it.offer.name) for it in appraisal.valuations)), _WIDEST_NAME)
    yield style(f"\n{'offer':{width}}  reward    cost   worth  utility", bold=True)
    for it in appraisal.valuations:
        figures = f"{it.offer.reward:6.3f}  {it.cost:6.3f}  {it.worth:+6.3f}  {it.utility:7.4f}"
        yield f"{plain(it.offer.name):{width}}  {figures}"
    if (effect := appraisal.valuations[0].decision.profile) and effect.held:
        yield "\n" + wrapped(
            f"{effect.service} already has your {wording.labels(effect.held)}, which costs you {effect.held_cost:.3f} "
            "even if you decline. An offer is charged only for the actions that its data has a part in, but in full."
        )
    for valuation in appraisal.valuations:
        yield "\n" + style(plain(valuation.offer.name), bold=True)
        yield from (wrapped(line, 4, "  ") for line in _details(appraisal, valuation))
    interview = appraisal.interview()
    if question := interview.best_question():
        worth_it = question.gain > interview.bother()
        yield "\n" + wrapped(
            f"A question about {appraisal.engine.catalogue.actions[question.action].short} would gain "
            f"{question.gain:.4f}, against a bother of {interview.bother():.4f}. "
            + ("--ask puts it." if worth_it else "It is not worth asking.")
        )


def _why_none(appraisal: Appraisal) -> str:
    forbidden = [valuation.forbidden for valuation in appraisal.valuations]
    if all(forbidden):
        dilemma = "" if appraisal.may_decline else " The file says that one must be taken, so do without the service."
        return f"Every offer enables something that you never allow.{dilemma}"
    if any(forbidden):
        return "Each offer either costs more than its reward, or enables something that you never allow."
    return "No offer is worth its cost."


def _details(appraisal: Appraisal, valuation: Valuation) -> Iterator[str]:
    rate = appraisal.rate

    def reward(amount: float) -> str:
        return f"{amount:.3f}" + (f" ({wording.money(amount * rate.amount, rate.currency)})" if rate else "")

    if not appraisal.is_clear(valuation.offer):
        yield "It does not say clearly what it does with your data, so it is taken to do anything."
    if valuation.forbidden:
        yield "It enables something that you never allow, whatever the reward."
    titles = {name: action.short for name, action in appraisal.engine.catalogue.actions.items()}
    risks = [f"{titles[name]} ({wording.chance(probability)})" for name, probability in valuation.actions.items()]
    yield f"Could lead to: {listing(risks, 8) or 'nothing'}."
    if effect := valuation.decision.profile:
        yield wording.influence(effect)
        if effect.held:
            new = [
                f"{titles[it]} (from the two together)" if it in effect.together else titles[it] for it in effect.new
            ]
            yield f"New, given your {wording.labels(effect.held)}: {listing(new) or 'nothing'}."
    to_win = appraisal.reward_to_win(valuation)
    wins = ""
    if to_win is not None and to_win != valuation.cost and valuation is not appraisal.best:
        wins = f"; it would be the best from {reward(to_win)}"
    if not valuation.forbidden:
        yield f"Breaks even at a reward of {reward(valuation.cost)}{wins}."
    if counter := appraisal.counter_offer(valuation):
        struck = {"withhold your": counter.withhold, "exclude": counter.exclude}
        changes = [f"{verb} {wording.labels(names, 12)}" for verb, names in struck.items() if names]
        yield f"Counter-offer: {'; '.join(changes)}. It would then cost {counter.cost:.3f}."
    elif appraisal.refused(valuation):
        yield "There is no counter-offer at this reward."
