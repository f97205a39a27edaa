"""From inputs to finished rows. A worker takes an item and gives rows, so only these two cross between processes."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from policyengine.audit.findings import Finding, JudgedCapture
from policyengine.audit.naming import Selection
from policyengine.audit.passed_over import PassedOver
from policyengine.audit.projects import is_only_counted, with_sdks
from policyengine.engine.engine import Engine
from policyengine.inputs.captures import no_declaration
from policyengine.inputs.items import Item, nothing_found
from policyengine.inputs.readers import is_tracker_list
from policyengine.model.diagnostics import Diagnostic, InputError
from policyengine.model.policy import Policy
from policyengine.support.text import counted

if TYPE_CHECKING:
    from policyengine.audit.baseline import Baseline

Row = TypeVar("Row")
Inputs = Iterable[tuple[str, Iterable[Item] | JudgedCapture]]
"""Each argument, with its items, or with what the gateway has judged already."""


class _Batch(NamedTuple):
    """What came of one item. With `closes`, the end of that argument."""

    rows: list[Any]
    statuses: list[str]
    """The outcomes that count towards the exit status."""
    found: bool = False
    matched: frozenset[str] = frozenset()
    closes: str | None = None
    passed_over: tuple[str, str | None] | None = None
    """The item's source, and its format if that was not requested."""
    notes: tuple[str, ...] = ()
    deleted: tuple[Policy, ...] = ()
    """The selected vendors that its list marks as deleted."""


@dataclass
class Audit:
    """Decides many inputs alike, and keeps count of the outcomes."""

    engine: Engine
    url: str | None = None
    third_party: bool = False
    input_format: str | None = None
    only: Selection = field(default_factory=Selection)
    baseline: "Baseline | None" = None
    prepare: Callable[[Policy, str | None], None] | None = None
    """Called with each declaration and its address before it is decided."""
    statuses: Counter[str] = field(default_factory=Counter)
    """The outcomes so far. One with an exception that holds counts as `accept`."""
    requested: Collection[str] = ()
    """The formats to read in folders and archives that are otherwise read only from a named file."""
    passed_over: PassedOver = field(default_factory=PassedOver)
    sdk_table: str | None = None
    """A file of the team's own entries for the table of SDKs."""
    captures: Callable[[Item], JudgedCapture] | None = None
    """Judges captures of web traffic, as `policyengine.captures.CaptureJudge` does. Without it, each is an error."""

    def judge(self, policy: Policy, path: str | None = None, url: str | None = None) -> Finding:
        if self.prepare:
            self.prepare(policy, url or self.url)
        decision = self.engine.decide(policy, url or self.url, third_party=self.third_party)
        return self._with_review(Finding(decision.explanation, decision, path))

    def _with_review(self, finding: Finding) -> Finding:
        if not (self.baseline and finding.policy) or finding.outcome == "accept":
            return finding
        review = self.baseline.review(
            finding.policy, finding.explanation.verdict, finding.seen, finding.objections, finding.failing_members or ()
        )
        return finding._replace(review=review)

    def findings(self, inputs: Inputs) -> Iterator[Finding]:
        """A finding for each declaration or unreadable input, worked out in this process."""
        return self.rows(inputs, lambda finding: finding)

    def findings_of(self, item: Item) -> list[Finding]:
        """Those of one item by itself. They are not counted in `statuses`."""
        return self._examine(item).rows

    def rows(
        self,
        inputs: Inputs,
        render: Callable[[Finding], Row],
        spread: Callable[..., Iterable[Any]] = map,
        render_lone: Callable[[Finding], Row] | None = None,
    ) -> Iterator[Row]:
        """The findings, worked out wherever `spread` maps a function. `render_lone` is for a lone one."""
        tasks = _tasks(inputs, self.passed_over, self.sdk_table)
        lead: list[_Batch] = []
        if render_lone:
            count = 0
            for batch in map(self._examine, tasks):
                if batch.passed_over:
                    self.passed_over.add(*batch.passed_over)
                else:
                    lead.append(batch)
                if (count := count + len(batch.rows)) > 1:
                    break
            else:
                render = render_lone
        # The workers have no use for a list that grows.
        rest = spread(partial(replace(self, passed_over=PassedOver())._finish, render), tasks)
        return self._collect(chain((_rendered(batch, render) for batch in lead), rest), render)

    def together(self, inputs: Inputs, source: str) -> list[Finding]:
        """The unreadable inputs, then the finding on all the others as one recipient."""
        from policyengine.audit.together import Pool

        findings = list(self.findings(inputs))
        results = [finding for finding in findings if finding.policy is None]
        if members := [finding.decision for finding in findings if finding.decision]:
            unreadable = [failure.explanation.source or "" for failure in results]
            pool = Pool(self.engine, members, source, unreadable=unreadable, prepare=self.prepare)
            path = next(finding.path for finding in findings if finding.policy)
            whole = Finding(pool.explanation, pool.decision, path, combination=pool.combination())
            results.append(self._with_review(whole))
        self.statuses = Counter(map(_status, results))
        return results

    def _examine(self, task: Item | JudgedCapture | str) -> _Batch:
        if isinstance(task, str):
            return _Batch([], [], closes=task)
        if isinstance(task, JudgedCapture):
            return self._reviewed(task)
        matched: set[str] = set()
        findings = []
        try:
            policies, unrequested, capture, deleted = task.read(self.input_format, self.requested)
            if capture:
                return self._examine_capture(capture)
            if not policies and task.within is not None:
                return _Batch([], [], passed_over=(task.source, unrequested))
            for policy in policies:
                matched.update(selectors := self.only.matching(policy))
                if selectors or not self.only:
                    finding = self.judge(policy, task.path, task.url)
                    if selectors or not is_only_counted(finding.decision):
                        findings.append(finding)
        except InputError as failure:
            return _Batch([Finding.unreadable(task.source, failure.diagnostics, task.path)], ["error"], True)
        batch = _Batch(findings, list(map(_status, findings)), bool(policies), frozenset(matched))
        if self.only:
            return batch._replace(deleted=tuple(filter(self.only.matching, deleted)))
        return batch._replace(notes=tuple(_notes(task, policies, deleted)))

    def _examine_capture(self, item: Item) -> _Batch:
        if self.captures is None:
            raise no_declaration(item.source)
        return self._reviewed(self.captures(item))

    def _reviewed(self, capture: JudgedCapture) -> _Batch:
        hosts, notes = capture
        matched: set[str] = set()
        findings = []
        for host in hosts:
            assert host.policy
            matched.update(selectors := self.only.matching(host.policy))
            if selectors or not self.only:
                findings.append(self._with_review(host))
        return _Batch(findings, list(map(_status, findings)), True, frozenset(matched), notes=tuple(notes))

    def _finish(self, render: Callable[[Finding], Any], task: Item | JudgedCapture | str) -> _Batch:
        return _rendered(self._examine(task), render)

    def _collect(self, batches: Iterable[_Batch], render: Callable[[Finding], Row]) -> Iterator[Row]:
        def failure(fault: Diagnostic) -> Row:
            self.statuses["error"] += 1
            return render(Finding.unreadable(fault.source or "", [fault]))

        found, has_rows, matched = False, False, set[str]()
        arguments, unjudged, deleted = 0, list[str](), list[Policy]()
        for batch in batches:
            if batch.closes is None:
                found, has_rows = found or batch.found, has_rows or bool(batch.rows)
            else:
                if not found:
                    yield failure(nothing_found(batch.closes))
                elif not has_rows and not self.only:
                    unjudged.append(batch.closes)
                found, has_rows, arguments = False, False, arguments + 1
            matched |= batch.matched
            deleted += batch.deleted
            if batch.passed_over:
                self.passed_over.add(*batch.passed_over)
            self.passed_over.notes += [note for note in batch.notes if note not in self.passed_over.notes]
            self.statuses.update(batch.statuses)
            yield from batch.rows
        if unjudged:
            self.passed_over.add_unjudged(unjudged, are_all=len(unjudged) == arguments)
        yield from map(failure, self.only.unmatched(matched, deleted))


def _notes(item: Item, policies: Sequence[Policy], deleted: Sequence[Policy]) -> Iterator[str]:
    if deleted:
        yield f"Not judged: {counted(len(deleted), 'vendor')} that {item.source} marks as deleted."
    if item.within is None and policies and is_tracker_list(policies[0]):
        yield (
            f"{item.source} is a tracker list, so this judges what it lists. To use it for captures and the proxy, "
            "give it to `policyengine sources add`."
        )


def _tasks(inputs: Inputs, passed_over: PassedOver, sdk_table: str | None) -> Iterator[Item | JudgedCapture | str]:
    """Only the workers learn whether an item holds a declaration, so each argument follows its items as a marker."""
    for argument, items in inputs:
        if isinstance(items, JudgedCapture):
            yield items
        else:
            yield from with_sdks(argument, items, passed_over, sdk_table)
        yield argument


def _status(finding: Finding) -> str:
    return "accept" if finding.excepted else finding.outcome


def _rendered(batch: _Batch, render: Callable[[Finding], Any]) -> _Batch:
    return batch._replace(rows=list(map(render, batch.rows)))
