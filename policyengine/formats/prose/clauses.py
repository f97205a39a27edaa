"""Divides a sentence into what it affirms, what it denies, and the exceptions to that."""

from collections.abc import Iterator
from itertools import pairwise

from policyengine.formats.prose.claims import CONDITIONS, JOINING, RELATIVES, UNSPECIFIED, Claim, Clause
from policyengine.formats.prose.lexicon import Sentence, find, small_words
from policyengine.formats.prose.phrases import Mark, stem
from policyengine.formats.prose.practices import claim_in
from policyengine.formats.prose.purposes import by_occasion, by_purpose
from policyengine.formats.prose.recipients import as_hired, recipients_among
from policyengine.formats.prose.stance import DIGRESSIONS, asserted, is_about_others, negation_in, practices_in, says_no
from policyengine.model.elements import CHOICES

_BEFORE = small_words("before")
_PRESUPPOSING = ("presupposing", "opt_out")
_BUYERS = frozenset(["data_brokers", "advertisers"])


def claims_in(sentence: Sentence) -> list[Claim]:
    """A claim for each clause. There is none in a sentence on rights, definitions or other sites."""
    claims: list[Claim] = []
    if not sentence.marks:
        return claims
    if not sentence.cues.isdisjoint(_PRESUPPOSING) and (presupposed := _presupposed(sentence)):
        return [presupposed]
    whole, bracketed = _without_denials_in_brackets(asserted(sentence))
    for part in [*practices_in(whole), *bracketed]:
        for clause in _clauses(part):
            if not is_about_others(clause):
                claims += _affirmed_and_denied(clause, claims[-1] if claims else None)
    if says_no(sentence):
        return [claim.but(is_denied=True) for claim in claims]
    if _asks_first(sentence, claims):
        claims = [claim.but(choice="opt-in") for claim in claims]
    if _is_on_request(sentence):
        claims = [claim.but(choice="opt-in") if claim.is_passed_on else claim for claim in claims]
    if sentence.has("on_device"):
        claims = [claim for claim in claims if claim.is_denied or claim.is_passed_on or "cookie" in claim.data]
    if sentence.has("children") and not _adds_children(sentence):
        return _for_adults_too(claims)
    return claims


def _asks_first(sentence: Sentence, claims: list[Claim]) -> bool:
    """As in "before we share it, we will ask for your consent"."""
    return sentence.words[0] in _BEFORE and any(claim.choice == "opt-in" for claim in claims)


def _is_on_request(sentence: Sentence) -> bool:
    """As in "if you ask about a dealer's offer, we pass on your name to answer your request"."""
    if sentence.words[0] not in CONDITIONS or sentence.words[1:2] != ["you"]:
        return False
    return {mark.name for mark in find("on_request", sentence.words)} == {"asking", "answering"}


def _presupposed(sentence: Sentence) -> Claim | None:
    """The words "if you do not want us to share your address with other shops" admit that it is shared."""
    words = sentence.words
    start = next(mark.end for mark in sentence.marks if mark.name in _PRESUPPOSING)
    end = next((at for at in range(start, len(words)) if words[at] in (",", "(")), len(words))
    claim = claim_in(Clause(sentence, 0, len(words), sentence.marks).part(start, end))
    is_admitted = claim.act == "share" and claim.recipients and not sentence.has("regional")
    if not sentence.has("presupposing"):
        # Policies recite the law's rights against sharing for ads whatever they do.
        is_ours = words[start : start + 3] in (["of", stem("having"), "us"], ["of", "our", stem("sharing")])
        is_admitted = is_admitted and is_ours and sentence.cues.isdisjoint(["right", "no_opt_out"])
    return claim.but(choice="opt-out") if is_admitted else None


def _adds_children(sentence: Sentence) -> bool:
    """As in "we sell no data, nor that of children", which holds for everyone."""
    first = next(mark for mark in sentence.marks if mark.name == "children")
    before = Clause(sentence, 0, len(sentence.words), sentence.marks).part(0, first.start)
    nor = next((mark for mark in before.of("cue", "negation") if sentence.words[mark.start] == "nor"), None)
    return nor is not None and bool(before.part(0, nor.start).mentions_of_data()) and sentence.does("sell")


def _for_adults_too(claims: list[Claim]) -> list[Claim]:
    """What is not done to children, or not without a parent's consent, tells nothing of what is done to others."""
    is_promise = any(claim.is_denied or claim.act == "sell" for claim in claims)
    return [claim for claim in claims if not claim.is_denied and not (is_promise and claim.choice == "opt-in")]


def _without_denials_in_brackets(whole: Clause) -> tuple[Clause, list[Clause]]:
    """In "your city (but not your address) is used for ads", the "not" reaches no further than its brackets."""
    words = whole.sentence.words
    bracketed: list[Clause] = []
    for negation in whole.of("cue", "negation") if "(" in words else ():
        opens = next((at for at in range(negation.start, 0, -1) if words[at] in ("(", ")")), 0)
        is_new = not bracketed or opens > bracketed[-1].end
        if opens and words[opens] == "(" and is_new and ")" in words[negation.end :]:
            bracketed.append(whole.part(opens + 1, words.index(")", negation.end)))
    if not bracketed:
        return whole, []
    outside = whole.without({mark for part in bracketed for mark in part.marks})
    return outside, [part for part in bracketed if part.sentence.cues.isdisjoint(DIGRESSIONS)]


def _clauses(whole: Clause) -> Iterator[Clause]:
    """Words without an act, as in "To stop fraud, we…", stay with the clause after them."""
    if whole.marks and whole.sentence.cues.isdisjoint(["turn", "second_verb"]):
        yield whole
        return
    start, marks, has_act, has_data = whole.start, list[Mark](), False, False
    for mark in whole.marks:
        if has_act and mark.start > start and (mark.name == "turn" or (mark.name == "second_verb" and has_data)):
            yield Clause(whole.sentence, start, mark.start, marks)
            start, marks, has_act, has_data = mark.start, [], False, False
        marks.append(mark)
        has_data = has_data or mark.family == "data"
        is_act = mark.family == "act" and mark.name not in ("hand_over", "engage")
        has_act = has_act or is_act or mark.name == "based_on"
    if start == whole.start and marks:
        yield whole
    elif marks:
        yield Clause(whole.sentence, start, whole.end, marks)


def _affirmed_and_denied(clause: Clause, previous: Claim | None) -> Iterator[Claim]:
    negation = negation_in(clause)
    if negation is None:
        clause, *parallels = _parallel_parts(clause)
        claim = claim_in(clause)
        if previous and previous.is_denied and "referring" in claim.cues and not claim.data:
            # "We do not sell your address, but we share it with…"
            claim = claim.but(data=previous.data, cues=claim.cues - {"referring"} | {"information"})
        if previous and not previous.is_denied and _shares_a_condition(clause):
            claim.choice = max(claim.choice, previous.choice, key=CHOICES.index)
        is_afterthought = previous and not previous.is_denied and not claim.act
        claim = _continuing(previous, claim) if previous and is_afterthought else claim
        yield from by_occasion(clause, claim)
        for part in parallels:
            yield from by_purpose(part, _in_parallel(claim, part))
        return
    if second := _second_denial(clause, negation):
        yield from _affirmed_and_denied(clause.part(clause.start, second), previous)
        yield from _affirmed_and_denied(clause.part(second, clause.end), None)
        return
    start = clause.start
    leading = _leading_exception(clause, negation)
    if leading:
        start = leading.end
    elif _affirms_first(clause, negation):
        yield claim_in(clause.part(start, negation.start))
        start = negation.start
    exceptions = [mark for mark in clause.of("cue", "exception", "without_consent") if mark.start > negation.start]
    denial = claim_in(clause.part(start, exceptions[0].start if exceptions else clause.end))
    if exceptions:
        yield from _excepted(clause.part(exceptions[0].start, clause.end), denial)
    if leading:
        yield from _excepted(leading, denial)
        exceptions += leading.of("cue", "exception", "without_consent")
    yield denial.but(is_denied=True, cues=denial.cues | {mark.name for mark in exceptions})


def _second_denial(clause: Clause, first: Mark) -> int | None:
    """Where "and does not sell it" begins, after "it does not share it except with us"."""
    exceptions = [mark for mark in clause.of("cue", "exception") if mark.start > first.start]
    for negation in clause.of("cue", "negation") if exceptions else ():
        is_new = negation.start > exceptions[0].end and clause.words(negation.start - 2, negation.start)[0] == "and"
        if is_new and clause.part(negation.start, negation.end + 2).of("act", "sell"):
            return negation.start - 2
    return None


def _shares_a_condition(clause: Clause) -> bool:
    """As in "if you agree, we collect it and share it", and "if you opt in to sharing it, we receive it"."""
    opening = clause.words(clause.start, clause.start + 2)
    return opening[:1] == ["and"] or (opening == [",", "we"] and "if" in clause.sentence.words[:3])


def _opens_with_exception(clause: Clause) -> bool:
    return any(mark.start == clause.start for mark in clause.of("cue", "exception", "without_consent"))


def _leading_exception(clause: Clause, negation: Mark) -> Clause | None:
    """As in "except with your consent, we do not sell it"."""
    if not _opens_with_exception(clause):
        return None
    words = clause.words(clause.start, negation.start)
    commas = [index for index, word in enumerate(words, start=clause.start) if word == ","]
    return clause.part(clause.start, commas[-1]) if commas else None


def _parallel_parts(clause: Clause) -> list[Clause]:
    """Divides "your name to greet you, and your email for offers" and "your name and, if you agree, your age"."""
    if not (clause.of("data") or clause.of("recipient")) or not clause.of("act"):
        return [clause]
    cuts = [clause.start]
    has_data = has_target = is_described = False
    last_target = max((mark.start for mark in clause.marks if mark.family in ("purpose", "recipient")), default=0)
    for mark in clause.marks:
        if mark.name == "consent" and has_data and _follows_and(mark, clause):
            cuts.append(mark.start)
            has_data = has_target = False
        elif mark.family == "recipient" and is_described and _opens_description(mark, clause):
            cuts.append(mark.start)
            has_target = False
        elif mark.family == "data":
            before = clause.words(mark.start - 2, mark.start + 1)
            opens_part = any(word in JOINING and following == "your" for word, following in pairwise(before))
            if has_target and opens_part and last_target >= mark.end:
                cuts.append(mark.start)
            has_data, has_target = True, False
        elif has_data and mark.family in ("purpose", "recipient"):
            has_target = True
        if mark.family == "recipient" and not RELATIVES.isdisjoint(clause.words(mark.end, mark.end + 1)):
            is_described = True
    if len(cuts) == 1 or not clause.part(clause.start, cuts[1]).of("act"):
        return [clause]
    return [clause.part(start, end) for start, end in pairwise([*cuts, clause.end])]


def _opens_description(recipient: Mark, clause: Clause) -> bool:
    """As in "with firms that fight spam, and advertisers who show ads", where each has its own purpose."""
    is_next_in_list = not JOINING.isdisjoint(clause.words(recipient.start - 3, recipient.start))
    return is_next_in_list and not RELATIVES.isdisjoint(clause.words(recipient.end, recipient.end + 1))


def _follows_and(mark: Mark, clause: Clause) -> bool:
    before = clause.words(mark.start - 4, mark.start)
    return "and" in before[-3:] or before[:2] == ["and", ","]


def _in_parallel(first: Claim, part: Clause) -> Claim:
    claim = claim_in(part)
    if claim.act and not (first.is_passed_on and claim.recipients):
        return claim.but(data=claim.data or first.data, says_we=first.says_we)
    choice = max(claim.choice, first.choice, key=CHOICES.index)
    return _continuing(first, claim).but(is_given=first.is_given, choice=choice)


def _affirms_first(clause: Clause, negation: Mark) -> bool:
    """Whether an act before the negation is outside its reach, as that of "we collect no names" is not."""
    earlier = [act for act in clause.of("act") if act.end <= negation.start]
    if len(earlier) == 1 and clause.words(earlier[0].end, negation.end) == ["no"]:
        return False
    if clause.words(negation.start - 1, negation.end) in (["with", "no"], ["to", "no"]):
        return False
    return bool(earlier) and not _is_passive(clause, negation)


def _is_passive(clause: Clause, negation: Mark) -> bool:
    """In "the data that we collect is not sold", the subject comes before the negation."""
    before = clause.words(negation.start - 3, negation.start)
    is_relative = "which" in before or "that" in before or "and" in before
    return not is_relative and (
        before[-1:] in (["is"], ["are"]) or "be" in clause.words(negation.end, negation.end + 2)
    )


def exceptions_to(denial: Claim, sentence: Sentence) -> list[Claim]:
    """What "Unless a court orders it." leaves allowed, where it stands as a sentence after the denial."""
    whole = Clause(sentence, 0, len(sentence.words), sentence.marks)
    has_main_clause = whole.of("cue", "turn", "negation", "opt_out") or whole.of("act", "share", "sell")
    if not denial.is_passed_on or not _opens_with_exception(whole) or has_main_clause:
        return []
    denial = denial.but(sentences=[*denial.sentences, sentence], cues=denial.cues | {"information"}, is_denied=False)
    return _excepted(whole, denial)


def _excepted(clause: Clause, denial: Claim) -> list[Claim]:
    """What "we do not share it, except…" leaves allowed. "Except as this policy describes" adds nothing."""
    stated = claim_in(clause)
    if "without_consent" in stated.cues:
        stated.choice = "opt-in"
    recipients = recipients_among(as_hired(clause.of("recipient"), clause), clause.sentence.words)
    if not denial.is_passed_on:
        is_told = stated.data or stated.purposes or stated.choice == "opt-in"
        stated.purposes = stated.purposes or denial.purposes
        return [_continuing(denial, stated)] if denial.act and is_told else []
    base = denial.but(act="share", cues=denial.cues - {"anonymous", "aggregate"})
    is_only_sale = denial.act == "sell" and "share" not in clause.sentence.names("act")
    if is_only_sale and recipients and {*recipients} <= _BUYERS:
        base.act = "sell"
    if stated.data and not recipients and clause.words(clause.start, clause.start + 3) == [",", stem("only"), "your"]:
        # "We do not give advertisers your name, only your age."
        return [base.but(act=denial.act, data=stated.data)]
    claims = []
    if "any_ground" in stated.cues and not recipients and not stated.purposes:
        # Consent is then only one ground among others.
        return [] if is_only_sale else [base]
    if stated.cues & {"consent", "without_consent"}:
        claims.append(base.but(act=denial.act, choice="opt-in"))
    if not recipients and not stated.purposes and not is_only_sale:
        # "Unless the shop needs it, the law permits it, or you consent"
        grounds = [mark.name for mark in find("ground", clause.words(clause.start, clause.end))]
        claims += [base.but(recipients=[key], choice="always") for key in dict.fromkeys(grounds)]
    if "legal_actions" in stated.purposes and "authorities" not in recipients:
        recipients.append("authorities")
    if recipients == ["authorities"] and "current" in stated.purposes:
        # "Except to fill your order, or as the law requires"
        claims.append(base.but(recipients=["service_providers"], purposes=["current"]))
    if recipients or stated.purposes:
        choice = stated.choice if recipients == [UNSPECIFIED] else "always"
        claims.append(base.but(recipients=recipients or ["service_providers"], purposes=stated.purposes, choice=choice))
    return claims


def _continuing(earlier: Claim, claim: Claim) -> Claim:
    return claim.but(
        act=earlier.act,
        data=claim.data or earlier.data,
        recipients=claim.recipients or earlier.recipients,
        cues=claim.cues | earlier.cues,
        says_we=earlier.says_we,
    )
