"""What one clause says by itself: who does what with which data."""

from itertools import pairwise

from policyengine.formats.prose.acts import act_in, sells_unnamed_data
from policyengine.formats.prose.claims import JOINING, NEAR, UNREAD, Claim, Clause
from policyengine.formats.prose.handing_over import is_done_by_them, is_handed_over
from policyengine.formats.prose.lexicon import small_words
from policyengine.formats.prose.phrases import Mark
from policyengine.formats.prose.recipients import (
    as_hired,
    not_errands,
    not_sources,
    recipients_among,
    unknown_companies,
    with_others,
)

_NOT_PERSONAL = frozenset(["anonymous", "aggregate"])
_OTHER_GROUNDS = small_words("other_grounds")
_PLAIN_VERBS = small_words("plain_verbs")


def claim_in(clause: Clause) -> Claim:
    cues = frozenset([mark.name for mark in clause.of("cue")])
    if cues & _NOT_PERSONAL and clause.of("cue", "personal", *_NOT_PERSONAL)[0].name == "personal":
        # "Personal and anonymous information" is not only anonymous.
        cues -= _NOT_PERSONAL
    companies = clause.of("recipient")
    named = not_sources(clause) if companies else unknown_companies(clause)
    recipients = as_hired(with_others(named, clause), clause) if named else []
    # "From data analytics providers" names no purpose.
    in_sources = {at for mark in companies if mark not in named for at in range(mark.start, mark.end)}
    claim = Claim(
        [clause.sentence],
        data=list({mark.name: None for mark in clause.of("data")}),
        purposes=list({mark.name: None for mark in clause.of("purpose") if mark.end - 1 not in in_sources}),
        recipients=recipients_among(not_errands(recipients, clause), clause.sentence.words) if recipients else [],
        cues=cues,
        says_we="we" in clause.words(clause.start, clause.end),
        says_they=is_done_by_them(clause),
    )
    if "aggregate" in cues and _lists_aggregates(clause):
        claim.data = []
    if not claim.mentions_data and _takes_something_of_yours(clause):
        claim.data = [UNREAD]
    claim.act = act_in(clause, recipients, claim)
    if claim.act == "sell" and sells_unnamed_data(clause):
        claim.data = []
    if claim.act == "sell" and not claim.mentions_data:
        # "Our sharing may count as a sale."
        claim.cues |= {"information"}
    if "consent" in cues and _is_asked(clause, claim):
        claim.choice = "opt-in"
    if claim.is_passed_on:
        claim.is_given = bool(clause.of("act", "share", "sell")) or is_handed_over(clause, recipients)
        if "jointly" in cues and claim.recipients == ["service_providers"] and not clause.of("act", "share", "sell"):
            # `ours` is the service and its agents.
            return claim.but(act="collect", recipients=[])
        if "their_cookies" in cues and not claim.recipients:
            claim.recipients = recipients_among(clause.of("recipient"), clause.sentence.words)
        is_errand = claim.recipients == ["service_providers"] and not clause.of("act", "share", "hand_over")
        claim.also_collects = (
            is_errand
            or "jointly" in cues
            or _is_second_agent(recipients, clause)
            or any("we" in clause.words(act.start - 3, act.start) for act in _own_acts(clause, recipients))
        )
    return claim


def _lists_aggregates(clause: Clause) -> bool:
    """As in "aggregated data, such as demographic data", with no other data before it."""
    aggregate, examples = clause.of("cue", "aggregate")[0], clause.of("cue", "example")
    has_examples = any(0 <= mark.start - aggregate.end <= 2 for mark in examples)
    return has_examples and not clause.part(clause.start, aggregate.start).mentions_of_data()


def _is_second_agent(recipients: list[Mark], clause: Clause) -> bool:
    """As in "it is used by Acme and affiliates", where the first is no recipient and so is the service."""
    before = clause.words(recipients[0].start - 3, recipients[0].start) if recipients else []
    return len(before) == 3 and before[0] == "by" and before[2] == "and"


def _is_asked(clause: Clause, claim: Claim) -> bool:
    """Not so in "without your consent", nor in "by using the site, you consent"."""
    if "without_consent" in claim.cues or _is_asked_only_by_law(clause):
        return False
    if any(mark.name == "implied_consent" and mark.start <= 1 for mark in clause.sentence.marks):
        return False
    # In "with our vendors, or with others at your direction", the vendors get it whatever you say.
    asking = clause.of("cue", "consent")
    later = clause.part(asking[-1].end, clause.end)
    if any(";" in later.words(later.start, mark.start) for mark in later.of("recipient")):
        # A list that has been run together: "with your consent; with our vendors; …".
        return False
    if all(_is_about_one_item(mark, clause) for mark in asking):
        return False
    if len(claim.data) > 1 and all("other" in clause.words(mark.start - 3, mark.start) for mark in asking):
        # "Your name, your age and any other data that you choose to share."
        return False
    return not claim.act or not all(_is_one_ground_of_several(mark, clause) for mark in asking)


def _is_about_one_item(consent: Mark, clause: Clause) -> bool:
    """As in "your photos (if you allow it) and your address", where the address is taken anyway."""
    before, after = clause.words(clause.start, consent.start), clause.words(consent.end, clause.end)
    if before.count("(") <= before.count(")") or ")" not in after:
        return False
    is_after_an_item = bool(clause.part(clause.start, consent.start).mentions_of_data())
    later = clause.part(consent.end + after.index(")"), clause.end)
    goes_on = not JOINING.isdisjoint(later.words(later.start, later.start + 2))
    return is_after_an_item and goes_on and bool(later.of("data"))


def _is_asked_only_by_law(clause: Clause) -> bool:
    """As in "where the law requires it, we ask for your consent", but not "with consent, or where required by law"."""
    conditions = (mark for mark in clause.sentence.marks if mark.name == "where_required")
    return any("or" not in clause.sentence.words[max(0, mark.start - 3) : mark.start] for mark in conditions)


def _is_one_ground_of_several(consent: Mark, clause: Clause) -> bool:
    after = clause.words(consent.end, consent.end + NEAR + 2)
    is_followed = any(word == "or" and following in _OTHER_GROUNDS for word, following in pairwise(after))
    return "or" in clause.words(consent.start - 3, consent.start) or (is_followed and consent.start > clause.start + 1)


def _takes_something_of_yours(clause: Clause) -> bool:
    verbs = [mark for mark in clause.of("act") if clause.words(mark.start, mark.end)[0] in _PLAIN_VERBS]
    return any(clause.words(verb.end, verb.end + 1) == ["your"] for verb in verbs)


def _own_acts(clause: Clause, recipients: list[Mark]) -> list[Mark]:
    """Collecting and using, but not "we use a provider"."""
    starts = {mark.start for mark in recipients}
    return [act for act in clause.of("act", "collect", "use") if starts.isdisjoint(range(act.end, act.end + 3))]
