"""What a claim takes from its lead-in, its heading and the sentence before it, where it does not say so itself."""

from collections.abc import Iterator

from policyengine.formats.prose.claims import UNSPECIFIED, Claim
from policyengine.formats.prose.lexicon import Sentence, find
from policyengine.formats.prose.phrases import stem
from policyengine.formats.prose.ties import within_reach
from policyengine.model.elements import CHOICES

LONGEST_LABEL = 8
_MOST_TOGETHER = 12
_LONGEST_PLAIN_ANSWER = 4
_ABOUT_DATA = frozenset(["personal", "information", "anonymous", "aggregate", "sensitive"])


def taking(
    claim: Claim,
    other: Claim,
    *,
    act: bool = False,
    data: bool = False,
    purposes: bool = False,
    recipients: bool = False,
) -> Claim:
    """The claim with some parts of another, and with the sentences that those parts stand in."""
    if not (act or data or purposes or recipients):
        return claim
    wanted = {
        "data": other.data if data else [],
        "purpose": other.purposes if purposes else [],
        "recipient": other.recipients if recipients else [],
    }
    sources = [
        sentence
        for sentence in other.sentences
        if any(mark.name in wanted.get(mark.family, ()) for mark in sentence.marks)
    ]
    if act or (data and not other.data):
        sources += [sentence for sentence in other.sentences if sentence.names("act")][-1:] or other.sentences[-1:]
    earlier = [sentence for sentence in other.sentences if sentence in sources and sentence not in claim.sentences]
    return claim.but(
        sentences=earlier + claim.sentences,
        act=other.act if act else claim.act,
        is_given=other.is_given if act else claim.is_given,
        also_collects=other.also_collects if act else claim.also_collects,
        data=wanted["data"] or claim.data,
        purposes=wanted["purpose"] or claim.purposes,
        recipients=wanted["recipient"] or claim.recipients,
        cues=claim.cues | (other.cues & _ABOUT_DATA) if data else claim.cues,
    )


def _is_exact(recipients: list[str]) -> bool:
    return bool(recipients) and recipients != [UNSPECIFIED]


def under_lead(claim: Claim, lead: Claim, is_fragment: bool) -> Claim:
    if not lead.act:
        # "We will never:"
        is_denied = lead.is_denied and is_fragment and not _begins_with_we(claim)
        if not is_denied:
            return claim
        return claim.but(act=claim.act or "use", is_denied=True, sentences=lead.sentences[-1:] + claim.sentences)
    is_whole = claim.is_denied or _begins_with_we(claim) or _is_its_own_giving(claim)
    has_own_act = bool(claim.act) and (is_whole or not is_fragment)
    if has_own_act and (lead.is_denied or claim.is_passed_on != lead.is_passed_on or lead.act == "sell"):
        return claim
    if not has_own_act and lead.is_passed_on and _opens_recipients(lead.sentences[-1]):
        # The items under "we share it with:" are recipients, even "operating systems".
        claim = claim.but(data=[]) if not claim.recipients else claim
    is_apart = has_own_act and bool(claim.purposes) and is_fragment
    names_others = _is_exact(claim.recipients) and _is_exact(lead.recipients)
    taken = taking(
        claim,
        within_reach(lead, is_next=True) if lead.is_passed_on or claim.is_passed_on else lead,
        act=not has_own_act,
        data=not claim.data and not (has_own_act and claim.mentions_data),
        purposes=not claim.purposes and not names_others and is_fragment,
        recipients=lead.is_passed_on
        and not is_apart
        and not _is_exact(claim.recipients)
        and (_is_exact(lead.recipients) or not (claim.recipients or has_own_act)),
    )
    taken.is_denied = claim.is_denied or lead.is_denied
    taken.cues |= lead.cues & {"own_purposes"}
    if claim.choice == "always" and not has_own_act and "as_described" not in lead.cues:
        taken.choice = lead.choice
    return taken


def _is_its_own_giving(claim: Claim) -> bool:
    """It says to whom, or opens a list of its own, as "last year, we sold the following:" does."""
    opens_list = claim.says_we and "introduces" in claim.cues and claim.sentences[-1].text.endswith(":")
    return claim.is_passed_on and (_is_exact(claim.recipients) or opens_list)


def _opens_recipients(lead: Sentence) -> bool:
    return lead.words[-2:] in (["with", ":"], ["to", ":"]) and lead.words[-3:-2] != [stem("limited")]


def _begins_with_we(claim: Claim) -> bool:
    words = claim.sentences[-1].words
    label_ends = words.index(":") + 1 if ":" in words[:LONGEST_LABEL] else 0
    return "we" in words[label_ends : label_ends + 2]


def after(claim: Claim, previous: Claim, is_next: bool) -> Claim:
    """The words "this includes" go on with the act before them, and "we use it for ads" with the data."""
    if claim.is_denied:
        return claim
    refers = "referring" in claim.cues and not _names_its_own_subject(claim.sentences[-1])
    spells_out = not claim.act and claim.data and "example" in claim.cues
    if previous.is_passed_on and not is_next and not (claim.says_we or claim.recipients or "deemed" in claim.cues):
        return claim
    # "We hire vendors. Examples include analyzing data."
    gives_errands = previous.is_passed_on and not claim.says_we and claim.sentences[-1].words[0] == stem("example")
    if spells_out or gives_errands or (not claim.act and claim.purposes and refers):
        reached = within_reach(previous, is_next) if previous.is_passed_on else previous
        taken = taking(claim, reached, act=True, data=not claim.data, purposes=not claim.purposes, recipients=True)
        return taken.but(choice=previous.choice)
    if (
        "those" in claim.cues
        and claim.is_passed_on
        and not _is_exact(claim.recipients)
        and _is_exact(previous.recipients)
    ):
        claim = taking(claim, previous, recipients=True, purposes=not claim.purposes)
    is_same_pair = "those" in claim.cues and claim.recipients == ["service_providers", "partners"]
    if is_same_pair and previous.recipients == ["service_providers"]:
        # "We hire vendors or partners to work for us. These vendors or partners…"
        claim = taking(claim, previous, recipients=True)
    is_instance = claim.sentences[-1].words[:2] in (["for", stem("example")], ["for", stem("instance")])
    if is_instance and claim.act and not claim.purposes and claim.is_passed_on == previous.is_passed_on:
        claim = taking(claim, previous, purposes=True)
        if claim.is_passed_on and previous.choice == "opt-in":
            claim = claim.but(choice="opt-in", sentences=[*dict.fromkeys(previous.sentences + claim.sentences)])
    if not claim.act or not refers:
        return claim
    if not claim.data:
        claim = taking(claim, within_reach(previous, is_next) if claim.is_passed_on else previous, data=True)
    if previous.is_passed_on and not _is_for_us(claim) and not _is_exact(claim.recipients):
        # "It is used to show ads."
        claim = by_them(claim, previous)
    return claim


def _is_for_us(claim: Claim) -> bool:
    """As in "we use it for ads" and "this helps us to show ads"."""
    return claim.says_we or claim.sentences[-1].has("helps_us")


def _names_its_own_subject(sentence: Sentence) -> bool:
    """In "if you post personal information, such information is public", the words refer to nothing earlier."""
    personal = next((mark for mark in sentence.marks if mark.name == "personal"), None)
    referring = next((mark for mark in sentence.marks if mark.name == "referring"), None)
    return bool(personal and referring and personal.end <= referring.start)


def by_them(claim: Claim, others: Claim) -> Claim:
    """The words "they set cookies" go on about the companies that were named last."""
    recipients = not _is_exact(claim.recipients) or (claim.says_they and "those" not in claim.cues)
    taken = taking(claim, others, recipients=recipients and bool(others.recipients), purposes=not claim.purposes)
    act = claim.act if claim.is_passed_on else "share"
    return taken.but(act=act, choice=max(claim.choice, others.choice, key=CHOICES.index))


def in_that_case(claim: Claim, previous: Sentence) -> Claim:
    """As in "we report accidents to the authorities. In such cases, your name is shared"."""
    named = previous.names("recipient")
    if claim.act != "share" or claim.recipients or len(named) != 1:
        return claim
    return taking(claim, Claim([previous], recipients=named), recipients=True)


def together(earlier: Claim | None, claim: Claim) -> Claim:
    """After several sentences or items that only name data, "this information" is all of it."""
    if not earlier or not earlier.data or earlier.is_passed_on or claim.is_passed_on:
        return claim
    if earlier.purposes and earlier.purposes != claim.purposes:
        return claim
    if not claim.data and not claim.sentences[-1].names("act"):
        # An item in words that the lexicon lacks.
        return earlier
    if not claim.data or len(earlier.sentences) > _MOST_TOGETHER:
        return claim
    sentences = list(dict.fromkeys(earlier.sentences + claim.sentences))
    return claim.but(data=list(dict.fromkeys(earlier.data + claim.data)), sentences=sentences)


def under_heading(claim: Claim, heading: Claim) -> Claim:
    if claim.is_denied:
        return claim
    is_unnamed = not claim.data and "personal" not in claim.cues and bool(claim.cues & {"information", "referring"})
    is_for_others = claim.is_passed_on and not _is_exact(claim.recipients)
    has_one_recipient = _is_exact(heading.recipients) and len(heading.recipients) == 1
    taken = taking(
        claim,
        heading,
        data=is_unnamed and bool(heading.data),
        purposes=len(heading.purposes) == 1 and not claim.purposes,
        recipients=is_for_others and has_one_recipient and not _names_another_company(claim, heading),
    )
    if is_for_others and heading.choice == "opt-in":
        # "With your consent."
        return taken.but(choice="opt-in", sentences=list(dict.fromkeys(heading.sentences + taken.sentences)))
    return taken


def _names_another_company(claim: Claim, heading: Claim) -> bool:
    """As "YouTube stores your data" does, unless it stands under "YouTube videos"."""
    if claim.says_we or claim.is_given or "company" not in claim.cues:
        return False
    named = {mark.name for mark in find("company", claim.sentences[-1].words)}
    return bool(named) and not any(mark.name in named for it in heading.sentences for mark in find("company", it.words))


def answered(question: list[Claim], reply: Sentence) -> list[Claim]:
    """A question states nothing. With a plain yes or no after it, it does."""
    answer = reply.answer
    is_plain = len(reply.words) <= _LONGEST_PLAIN_ANSWER and not reply.has("turn")
    return [
        claim.but(is_denied=answer == "no", sentences=[*claim.sentences, reply])
        for claim in question
        if claim.act and not claim.is_denied and answer and is_plain
    ]


def _may_be_refused(claim: Claim, offer: Sentence) -> bool:
    """To unsubscribe stops mail and nothing else, and no offer in the next sentence stops what the law demands."""
    if "regardless" in claim.cues or (claim.act == "sell" and claim.sentences[-1].has("right")):
        return False
    if offer is claim.sentences[-1]:
        return True
    if stem("unsubscribe") in offer.words:
        return not claim.is_passed_on and {*claim.purposes} <= {"marketing_messages", "service_messages"}
    return {*claim.purposes}.isdisjoint(["legal_actions", "security"])


def with_opt_out(claims: list[Claim], sentences: list[Sentence]) -> Iterator[Claim]:
    """An offer to opt out that names no purpose is about the sentence that it is in, or else the one before."""
    offers: dict[Sentence, Sentence] = {}
    stated = {claim.sentences[-1] for claim in claims if not claim.is_denied}
    for number, sentence in enumerate(sentences):
        if sentence.has("opt_out") and sentence.cues.isdisjoint(["right", "regional", "no_opt_out"]):
            if find("partly", sentence.words):
                continue
            if sentence in stated:
                offers[sentence] = sentence
            elif number and not sentence.names("purpose"):
                offers[sentences[number - 1]] = sentence
    for claim in claims:
        offer = offers.get(claim.sentences[-1])
        if offer and claim.choice == "always" and not claim.is_denied and _may_be_refused(claim, offer):
            claim = claim.but(choice="opt-out", sentences=[*dict.fromkeys([*claim.sentences, offer])])
        yield claim
