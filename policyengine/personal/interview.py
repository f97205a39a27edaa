"""One sitting of questions: which to put next, when to stop, and what each answer changed."""

import time
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from policyengine.personal.derived import store_derived
from policyengine.personal.engine import PersonalEngine
from policyengine.personal.typical import VerdictChange, importance, verdict_changes
from policyengine.profile import Answer, Profile, Visit
from policyengine.utility.answers import Pick
from policyengine.utility.bother import adapted, bother_cost, default_willingness, recent_bother
from policyengine.utility.choices import Option, Question
from policyengine.utility.defaults import Rate, default_rate

if TYPE_CHECKING:
    from policyengine.utility.belief import Belief


class Shift(NamedTuple):
    """An expected utility that an answer moved."""

    action: str
    before: float
    after: float


class _Step(NamedTuple):
    question: Question
    answer: Answer | None
    willingness_before: float


class Interview:
    """Each reply is in the profile, and in the engine, before the call that gives it returns.

    With `options`, the questions bear on the choice among them, and stop when the best is not worth its bother.
    Without, the user has volunteered: they are the most telling ones, and their answers hold for `service` alone.
    `about` narrows them to some actions. Sums are at `rate`, unless the user has priced an action.
    """

    def __init__(
        self,
        engine: PersonalEngine,
        options: Sequence[Option] | None = None,
        service: str | None = None,
        *,
        about: Collection[str] | None = None,
        look_ahead: bool = False,
        rate: Rate | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.engine = engine
        self.service = service
        self._options = options
        self._about = engine.catalogue.actions if about is None else about
        self._look_ahead = look_ahead
        self._rate = rate or default_rate()
        self._clock = clock
        self._began = clock()
        self._steps: list[_Step] = []
        self._weights_before = engine.weights_for(service)
        self._visits = engine.profile.visits() if engine.profile else []
        stated = engine.profile.willingness() if engine.profile else None
        self.willingness = default_willingness() if stated is None else stated

    @property
    def asked(self) -> int:
        return len(self._steps)

    @property
    def skipped(self) -> set[str]:
        """The actions that the user chose not to answer about."""
        return {step.question.action for step in self._steps if step.answer is None}

    def changes(self) -> list[VerdictChange]:
        """The typical services whose verdict this sitting has changed."""
        return verdict_changes(self.engine, self._weights_before, self.engine.weights_for(self.service))

    def bother(self, further: int = 0) -> float:
        """The cost of the next question, or of one after some further ones."""
        now = self._clock()
        visits = [((now - visit.time) / 60, visit.questions) for visit in self._visits]
        if asked := self.asked + further:
            visits.append((0, asked))
        return bother_cost(self.willingness, recent_bother(visits))

    def _belief(self) -> "Belief":
        from policyengine.utility.belief import Belief

        belief = self.engine.belief(self.service)
        if self._options is None and self.service is not None:
            # To find how this service differs, the general answers must not be taken for granted.
            return Belief(belief.network, [answer for answer in belief.answers if answer.service is not None])
        return belief

    def best_question(self) -> Question | None:
        """The best question, whether or not it is worth the bother."""
        question = self._most_useful()
        return question and self.engine.prior.in_money(question, self.engine.rate() or self._rate)

    def _most_useful(self) -> Question | None:
        if self._options is not None and len(self._options) < 2:
            return None
        from policyengine.utility import questions

        skipped = self.skipped | self.engine.weights_for(self.service).never
        actions = [action for action in self._about if action not in skipped]
        if self._options is None:
            return questions.most_telling(self._belief(), importance(self.engine, self._about), actions)
        belief = self._belief()
        single = questions.best_question(belief, self._options, actions)
        # A pair is seen through before the next is planned. Planning afresh each time puts off the best question.
        second_of_pair = sum(step.answer is not None for step in self._steps) % 2
        if not self._look_ahead or (second_of_pair and single and single.gain > self.bother()):
            return single
        return questions.best_of_two(belief, self._options, actions, self.bother(further=1))

    def next_question(self) -> Question | None:
        """The question to put now; None when it is time to stop."""
        question = self.best_question()
        return question if question and (self._options is None or question.gain > self.bother()) else None

    def scope(self, question: Question) -> str | None:
        """The one service that the answer will be about; None if it will hold for all."""
        own = {answer.action for answer in self.engine.snapshot.answers if answer.service == self.service}
        return self.service if self._options is None or question.action in own else None

    def answer(self, question: Question, pick: Pick) -> list[Shift]:
        """Records an answer, and gives the utilities that it moved: the action's own, then the largest moves."""
        answer = Answer(question.action, question.split, pick, self.scope(question), self._clock(), question.loss)
        before = self.engine.weights_for(self.service).utilities
        self._profile.add_answer(answer)
        self._take(_Step(question, answer, self.willingness))
        after = self.engine.weights_for(self.service).utilities
        shifts = [Shift(name, before[name], after[name]) for name in before if before[name] != after[name]]
        return sorted(shifts, key=lambda it: (it.action != question.action, -abs(it.after - it.before)))

    def skip(self, question: Question) -> None:
        """Its action does not come up again in this sitting."""
        self._take(_Step(question, None, self.willingness))

    def undo(self) -> Question | None:
        """Takes back the last answer or skip, and gives its question; None if there is none."""
        if not self._steps:
            return None
        if (answer := self._steps[-1].answer) is not None:
            self._profile.remove_answer(answer)
        step = self._steps.pop()
        self._save(step.willingness_before)
        return step.question

    def finish(self) -> None:
        """Counts a visit with no question, where that helps to push one with questions out of the last ten."""
        if not self._steps and any(visit.questions for visit in self._visits):
            self._profile.record_visit(Visit(self._began, 0))

    @property
    def _profile(self) -> Profile:
        if self.engine.profile is None:
            raise ValueError("replies need a profile to go into; make the PersonalEngine with one")
        return self.engine.profile

    def _take(self, step: _Step) -> None:
        self._steps.append(step)
        self._save(adapted(self.willingness, answered=step.answer is not None))

    def _save(self, willingness: float) -> None:
        self.willingness = willingness
        store_derived(self._profile)
        self._profile.record_visit(Visit(self._began, self.asked))
        self._profile.set_willingness(willingness)
        self.engine.refresh()
