"""Which words of a sentence the service asserts of itself, as opposed to denying, supposing or telling of others."""

from collections.abc import Iterator

from policyengine.formats.prose.claims import (
    BEFORE_OBJECT,
    BEFORE_RECIPIENT,
    CONDITIONS,
    JOINING,
    NEAR,
    NOTABLE_PURPOSES,
    RELATIVES,
    Clause,
)
from policyengine.formats.prose.lexicon import Sentence, small_words
from policyengine.formats.prose.phrases import Mark

DIGRESSIONS = ("right", "aside", "definition", "opt_out")
_LONGEST_LABEL = 16
_SUBJECT_WITHIN = 5
_EMPHATIC = small_words("emphatic")
_AUXILIARIES = small_words("auxiliaries")
_USERS = small_words("users")
_ENDS_USERS_DOING = small_words("ends_users_doing")
_ASKED = small_words("asked")
_NO = small_words("no")
_NEW_TOPIC = small_words("new_topic")
_HELPING_VERBS = small_words("helping_verbs")
_MAIN_VERBS = small_words("main_verbs")
_MAIN_CLAUSE = small_words("main_clause")
_AFTER_RELATIVE = small_words("after_relative")
_THE_SERVICE = small_words("the_service")


def asserted(sentence: Sentence) -> Clause:
    """The whole sentence, without the phrases that are only mentioned in it."""
    words = sentence.words
    left_out: set[Mark] = set()
    if "act" in sentence.by_family and ("us" in words or not _USERS.isdisjoint(words)):
        left_out.update(_acts_of_others(sentence))
    if sentence.has("left_to_others"):
        left_out.update(_left_to_others(sentence))
    if sentence.has("users_sharing"):
        left_out.update(_shared_by_the_user(sentence))
    if sentence.has("where_required") and sentence.has("consent"):
        left_out.update(_laws_on_consent(sentence))
    if sentence.has("excluding"):
        left_out.update(_excluded(sentence))
    if sentence.has("negation"):
        left_out.update(_denied_of_something_else(sentence), _left_aside(sentence))
    if "purpose" in sentence.by_family:
        left_out.update(mark for mark in sentence.by_family["purpose"] if _is_occasion(mark, words))
    if sentence.has("aside") and "(" in words:
        left_out.update(_asides_in_brackets(sentence))
    if words[:3] == ["if", "you", "are"]:
        left_out.update(_roles_of_the_user(sentence))
    marks = [mark for mark in sentence.marks if mark not in left_out] if left_out else sentence.marks
    return Clause(sentence, 0, len(words), marks)


def _asides_in_brackets(sentence: Sentence) -> Iterator[Mark]:
    """In "to our affiliates (please see the list below)", the aside ends with its brackets."""
    words = sentence.words
    for aside in (mark for mark in sentence.marks if mark.name == "aside"):
        opens = next((at for at in range(aside.start, 0, -1) if words[at] in ("(", ")")), 0)
        if opens and words[opens] == "(" and ")" in words[aside.end :]:
            closes = words.index(")", aside.end)
            yield from (mark for mark in sentence.marks if aside.start <= mark.start < closes)


def _acts_of_others(sentence: Sentence) -> Iterator[Mark]:
    """What "you share" or "you should not sell or disclose" is no practice, and to "share with us" is collecting."""
    acts = sentence.by_family["act"]
    giving_to_us = [mark for mark in acts if mark.name == "collect" and mark.has_gap]
    # In "we share it with firms that provide services to us", the data does not come to us.
    mistaken = [mark for mark in giving_to_us if "we" in sentence.words[max(0, mark.start - 3) : mark.start]]
    yield from mistaken
    collecting = {mark.start for mark in giving_to_us if mark not in mistaken}
    # In "Do you sell my data?", "you" is the service.
    is_asked_by_user = sentence.is_question and "my" in sentence.words
    last: Mark | None = None
    for act in acts:
        is_the_users = not is_asked_by_user and _is_the_users(act, sentence.words)
        if is_the_users or (last and _goes_on_from(last, act, sentence.words)):
            last = act
            yield act
        elif act.name != "collect" and act.start in collecting:
            yield act


def _goes_on_from(last: Mark, act: Mark, words: list[str]) -> bool:
    """As in "you sell or disclose". In "we log what you give us and share it", the service acts again."""
    is_joined = 0 < act.start - last.end <= 2 and JOINING.issuperset(words[last.end : act.start])
    return is_joined and words[last.end - 1] != "us"


def _left_to_others(sentence: Sentence) -> Iterator[Mark]:
    """The sharing in "we give you the option to log in or share a page", up to where the service acts again."""
    since: int | None = None
    for mark in sentence.marks:
        if mark.name == "left_to_others":
            since = mark.end
        elif since is not None and mark.family == "act" and mark.name in ("share", "hand_over"):
            between = sentence.words[since : mark.start]
            if mark.start >= since and len(between) <= 2 * NEAR and _ENDS_USERS_DOING.isdisjoint(between):
                yield mark


def _shared_by_the_user(sentence: Sentence) -> Iterator[Mark]:
    """The verbs and recipients in "we learn what you share with others", up to where the main clause goes on."""
    words = sentence.words
    cue = next(mark for mark in sentence.marks if mark.name == "users_sharing")
    is_ours = any(mark.name in ("share", "sell", "hand_over") and mark.end <= cue.start for mark in sentence.marks)
    if is_ours or not _THE_SERVICE.isdisjoint(words[cue.end : cue.end + 1]) or "them" in words[cue.end :]:
        return
    end = next((at for at in range(cue.end, len(words)) if _resumes(words, at)), len(words))
    for mark in sentence.marks:
        is_new_act = mark.start >= cue.end and mark.name in ("second_verb", "engage", "use", "sell")
        if mark.start >= end or is_new_act:
            return
        if mark.start >= cue.start and (mark.family == "recipient" or mark.name in ("share", "hand_over")):
            yield mark


def _resumes(words: list[str], index: int) -> bool:
    if words[index] == ",":
        return words[index + 1 : index + 2] not in (["such"], ["as"], ["or"])
    return words[index] in _MAIN_CLAUSE


def _laws_on_consent(sentence: Sentence) -> Iterator[Mark]:
    """In "with your consent, where required by law", the law is no purpose."""
    for condition in (mark for mark in sentence.marks if mark.name == "where_required"):
        before = sentence.words[max(0, condition.start - 3) : condition.start]
        if "consent" in before and "or" not in before and "and" not in before:
            yield from (mark for mark in sentence.marks if mark.name == "legal_actions" and mark.end == condition.end)


def _is_the_users(act: Mark, words: list[str]) -> bool:
    if words[act.start] in _ASKED and act.end - act.start > 1:
        return False
    nearby = words[max(0, act.start - 4) : act.start]
    if act.name in ("share", "sell") and nearby[-1:] == ["to"] and not _USERS.isdisjoint(nearby[-2:]):
        # "We let you choose to share", but not "we need you to provide".
        return True
    if act.name == "share" and nearby[-1:] == ["to"]:
        if _is_users_aim(act, words):
            return True
        # "You may want to share"
        nearby = nearby[:-1]
    before = [word for word in nearby if word not in _AUXILIARIES]
    return before[-1:] == ["you"] and (len(before) == 1 or before[-2] not in BEFORE_OBJECT)


def _is_users_aim(act: Mark, words: list[str]) -> bool:
    """As in "to share a page, you sign in"."""
    opens = act.start == 1 or (act.start <= 4 and words[act.start - 2] in (",", "order"))
    if not opens or "," not in words[act.end :]:
        return False
    comma = words.index(",", act.end)
    return words[comma + 1 : comma + 2] == ["you"] and "we" not in words


def _denied_of_something_else(sentence: Sentence) -> Iterator[Mark]:
    """In "we share it with firms that do not show ads", the "not" is about the firms, and the sharing stands."""
    words = sentence.words
    ends_at = 0
    for mark in sentence.marks:
        if mark.name == "turn":
            ends_at = 0
        elif mark.name == "negation" and mark.start >= ends_at and _is_in_relative_clause(mark, words):
            ends_at = next((at for at in range(mark.end, len(words)) if _ends_relative_clause(words, at)), len(words))
        if mark.start < ends_at and mark.name != "anonymous":
            yield mark


def _is_in_relative_clause(negation: Mark, words: list[str]) -> bool:
    before = words[max(0, negation.start - 2) : negation.start]
    return negation.start > 2 and before[0] in RELATIVES and before[1] in _HELPING_VERBS


def _ends_relative_clause(words: list[str], index: int) -> bool:
    if words[index] == ",":
        return not _AFTER_RELATIVE.isdisjoint(words[index + 1 : index + 2])
    return words[index] in _MAIN_VERBS or words[index] in (";", ")")


def _is_occasion(purpose: Mark, words: list[str]) -> bool:
    """In "we get it from partners, or when you create an account", the account is not what the data is for."""
    if purpose.name == "current" and not _NEW_TOPIC.isdisjoint(words[purpose.start : purpose.end]):
        # "What you provide when you use the service"
        return True
    return purpose.start > 2 and words[purpose.start - 1] == "you" and words[purpose.start - 2] in CONDITIONS


def _roles_of_the_user(sentence: Sentence) -> Iterator[Mark]:
    """In "if you are a vendor or a partner, we collect", those are no recipients."""
    for mark in sentence.marks:
        if mark.family == "act" or mark.name == "turn":
            return
        if mark.family == "recipient":
            yield mark


def _excluded(sentence: Sentence) -> Iterator[Mark]:
    """The data after "other than" or "excluding". After a "not", those words begin an exception instead."""
    reach = -1
    for mark in sentence.marks:
        if mark.name == "negation":
            return
        if mark.name == "excluding":
            reach = mark.end + 2
        elif mark.family == "data" and mark.start <= reach:
            reach = mark.end + 2
            yield mark


def _left_aside(sentence: Sentence) -> Iterator[Mark]:
    """The words between the commas of "we share your age, but not your name, with advertisers"."""
    words = sentence.words
    for negation in (mark for mark in sentence.marks if mark.name == "negation" and mark.start > 2):
        start = negation.start - 1 if words[negation.start - 1] in ("but", "though") else negation.start
        if words[start - 1] == "," and "," in words[negation.end :]:
            end = words.index(",", negation.end)
            inside = [mark for mark in sentence.marks if start <= mark.start < end]
            goes_on = not BEFORE_RECIPIENT.isdisjoint(words[end + 1 : end + 2])
            if goes_on and not any(mark.family == "act" for mark in inside):
                yield from inside


def says_no(sentence: Sentence) -> bool:
    """As in "Data sold: none", "Selling it is something we never do", and a bare "We do not do this"."""
    words = sentence.words
    if words[-2:-1] == [":"] and words[-1] in _NO:
        return True
    if sentence.has("disowning") and any(
        mark.name == "disowning" and mark.end == len(words) for mark in sentence.marks
    ):
        return True
    is_curt = sentence.has("negation") and len(words) <= 3 and sentence.answer == "no"
    return (is_curt or sentence.has("refraining")) and not sentence.names("act")


def is_about_others(clause: Clause) -> bool:
    """As in "many apps sell your location" and "unlike firms that sell data"."""
    if not clause.sentence.has("others"):
        return False
    others, acts = clause.of("cue", "others"), clause.of("act")
    if not others or not acts or others[0].start > min(clause.start + 3, acts[0].start):
        return False
    is_contrast = clause.words(others[0].start, others[0].end) == ["unlik"]
    return _THE_SERVICE.isdisjoint(clause.words(clause.start, acts[0].end if is_contrast else clause.end))


def practices_in(whole: Clause) -> Iterator[Clause]:
    """The parts of a sentence before it turns to rights or the like, and after it has turned back."""
    digressions = [] if whole.sentence.cues.isdisjoint(DIGRESSIONS) else whole.of("cue", *DIGRESSIONS)
    if not digressions:
        yield whole
        return
    if (label_ends := _end_of_label(whole)) and digressions[0].start < label_ends:
        # "Right to opt out: we sell…"
        rest = whole.part(label_ends, whole.end)
        if rest.of("act", "sell") and "we" in rest.words(label_ends, label_ends + _SUBJECT_WITHIN):
            yield from practices_in(rest)
            return
    first = digressions[0]
    before = whole.part(0, first.start)
    opening, last_word = whole.words(0, 1), whole.words(first.start - 1, first.start)
    turns = [mark for mark in whole.of("cue", "turn", "second_verb") if mark.start >= digressions[-1].end]
    if turns and (opening == ["unless"] or (first.name == "aside" and not CONDITIONS.isdisjoint(opening))):
        # "Unless you opt out, we share…" and "If you contact us by email, we keep…"
        yield whole.part(turns[0].start, whole.end)
        return
    if opening == ["unless"] and first.name == "opt_out" and "," in whole.words(first.end, whole.end):
        # "Unless you object, advertisers get…"
        yield whole.part(whole.sentence.words.index(",", first.end), whole.end)
        return
    if first.name == "definition":
        if _tells_a_practice(first, whole):
            yield whole
        return
    is_passive_with_way_out = first.name == "opt_out" and "unless" in before.words(first.start - 3, first.start)
    # "Advertisers set cookies, which fall under their own policies."
    is_theirs = (
        first.name == "aside"
        and before.of("recipient")
        and before.of("data")
        and "which" in before.words(before.end - 5, before.end)
    )
    is_practice = before.of("act") and ("we" in before.words(0, before.end) or is_passive_with_way_out or is_theirs)
    is_list = len(before.of("data")) > 2 or (before.of("data") and not RELATIVES.isdisjoint(last_word))
    if (is_practice or is_list) and first.name == "aside" and len(whole.part(first.end, whole.end).of("data")) > 1:
        # The words of an aside, in the middle of a list of data.
        yield whole
        return
    if is_practice or is_list:
        yield before
    for turn in turns:
        rest = whole.part(turn.start, whole.end)
        is_ours = "we" in whole.words(turn.start, turn.end + 1) or (turn.name == "second_verb" and opening == ["we"])
        if is_ours and rest.of("act", "sell", "share") and CONDITIONS.isdisjoint(opening):
            # "You have the right to object, but we sell…"
            refers_back = rest.of("cue", "referring") and not rest.of("data")
            named = whole.part(0, turn.start).of("data") if refers_back else []
            yield Clause(rest.sentence, rest.start, rest.end, named + rest.marks)
            return


def _end_of_label(whole: Clause) -> int:
    opening = whole.words(0, whole.start + _LONGEST_LABEL)
    return opening.index(":") + 1 if ":" in opening and not whole.start else 0


def _tells_a_practice(definition: Mark, whole: Clause) -> bool:
    """As in "cookies are small files that we set to count visits", and "Usage Data means your IP address and…"."""
    if "not" in whole.words(definition.start, definition.end):
        return False
    if any(mark.name == "cookie" and mark.start <= definition.start for mark in whole.of("data")):
        return not _THE_SERVICE.isdisjoint(whole.sentence.words)
    is_legal_term = not whole.sentence.cues.isdisjoint(["regional", "sensitive", "negation"]) or any(
        mark.start <= definition.start + 1 for mark in whole.of("cue", "personal")
    )
    return not is_legal_term and "your" in whole.sentence.words and len(whole.of("data")) > 1


def negation_in(clause: Clause) -> Mark | None:
    """The first "not" that bears on an act, on data or on a recipient, and is no part of a condition."""
    negations = clause.of("cue", "negation") if clause.sentence.has("negation") else []
    if not negations:
        return None
    acts = {mark.start for mark in clause.of("act")}
    data = {mark.start for mark in clause.mentions_of_data() + clause.of("purpose", *NOTABLE_PURPOSES)}
    others = {mark.start for mark in clause.of("recipient") + clause.of("purpose")}
    for negation in negations:
        before = clause.words(negation.start - 5, negation.start)
        if "," not in before and not CONDITIONS.isdisjoint(before):
            continue
        word, following = clause.words(negation.start, negation.end)[0], clause.words(negation.end, negation.end + 1)
        if clause.of("cue", "at_most") and clause.part(negation.end, negation.end + 3).of("act", "keep", "collect"):
            continue
        is_interrupted = word == "not" and following == [","]
        reach = NEAR * 3 if word in _EMPHATIC or is_interrupted else NEAR
        if word == "without":
            reach = 2
        if not acts.isdisjoint(range(negation.start + 1, negation.end + reach)):
            return negation
        nearby = range(negation.end, negation.end + 4)
        is_addressed = following == ["for"] or not BEFORE_RECIPIENT.isdisjoint(following)
        if word == "no" and negation.end in others and not BEFORE_RECIPIENT.isdisjoint(before[-1:]):
            # "We share it with no third party."
            return negation
        if not data.isdisjoint(nearby) or (is_addressed and not others.isdisjoint(nearby)):
            return negation
    return None
