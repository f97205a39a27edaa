"""A declaration: its statements, and what is known of where it comes from."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from policyengine.model.diagnostics import Diagnostic
from policyengine.model.elements import NO_ATTRIBUTES, Element
from policyengine.model.statement import Statement
from policyengine.model.vocabulary import VOCABULARY, Vocabulary
from policyengine.support.frozen import FrozenMap

Origin = Literal["declared", "listed", "prose"]
"""Who says so: the service itself, a tracker list or our table of SDKs, or a machine's reading of text."""

SDK_TABLE = "sdk-table"
"""The format of what the table of SDKs says."""

Undeclared = Literal["missing-manifest", "not-installed", "unknown-sdk"]
UNDECLARED: tuple[Undeclared, ...] = ("missing-manifest", "not-installed", "unknown-sdk")
"""The formats of a policy that only stands for an app's dependency, which declares nothing."""


class Vendor(NamedTuple):
    """A company on the TCF's vendor list."""

    id: int | str
    disclosure_url: str | None = None


RemarkKind = Literal["denial", "opt-out", "retention", "unclear", "unread"]


class Remark(NamedTuple):
    """A sentence of a policy in prose that a person would want to see, though it states no practice that was read."""

    kind: RemarkKind
    quote: str
    about: tuple[str, ...] = ()
    """The purposes or data that it denies, lets the user refuse, or speaks of in a way that was not understood."""
    link: str | None = None
    line: int | None = None


class Paragraph(NamedTuple):
    """A passage of a policy in prose, in the sentences that statements and remarks quote."""

    sentences: tuple[str, ...]
    is_heading: bool = False
    is_item: bool = False


class Policy(Element):
    """What one service declares."""

    statements: tuple[Statement, ...]
    name: str | None
    source: str | None
    format: str | None
    """The name of the reader that made it."""
    origin: Origin | None
    """None if its format is one of `UNDECLARED`."""
    details: tuple[Element, ...]
    """The other children of P3P's `POLICY`, such as `ACCESS`."""
    hosts: tuple[str, ...]
    device: str | None
    """The smart-home device that it is about."""
    sdk: str | None
    packages: tuple[str, ...]
    """The app's dependencies that it speaks for, as their lockfiles name them."""
    apis: tuple[str, ...]
    """The kinds of Apple's required-reason APIs that it uses, such as `user_defaults`."""
    api_reasons: tuple[str, ...]
    cookie_days: float | None
    """The age of its longest cookie, if the format has one: 0 for none, and infinite if it is left out."""
    judged_as: "Policy | None"
    """For pooled statements, the member whose name, format, APIs and cookies the rules see."""
    vendor: Vendor | None
    opt_out_cookies: tuple[str, ...]
    """Names, or patterns, of cookies that record the user's refusal."""
    cautions: tuple[str, ...]
    """What else it admits that a person would want to be told, in sentences. No rule or cost sees them."""
    scope: str | None
    """What it is about, if its format leaves out the rest of what a service does."""
    remarks: tuple[Remark, ...]
    text: tuple[Paragraph, ...]
    """What it was read from, if that was prose."""
    diagnostics: tuple[Diagnostic, ...]
    understood: bool
    """It has a statement and no error. One that is not understood gets at best `limit`."""

    def __init__(
        self,
        statements: Iterable[Statement],
        *,
        name: str | None = None,
        source: str | None = None,
        format: str | None = None,
        origin: Origin | None = "declared",
        details: Iterable[Element] = (),
        attributes: Mapping[str, str] = NO_ATTRIBUTES,
        hosts: Iterable[str] = (),
        device: str | None = None,
        sdk: str | None = None,
        packages: Iterable[str] = (),
        apis: Iterable[str] = (),
        api_reasons: Iterable[str] = (),
        cookie_days: float | None = None,
        judged_as: "Policy | None" = None,
        vendor: Vendor | None = None,
        opt_out_cookies: Iterable[str] = (),
        cautions: Iterable[str] = (),
        scope: str | None = None,
        remarks: Iterable[Remark] = (),
        text: Iterable[Paragraph] = (),
        diagnostics: Iterable[Diagnostic] = (),
    ) -> None:
        statements, details, diagnostics = tuple(statements), tuple(details), tuple(diagnostics)
        for statement in statements:
            for fault in statement.faults:
                if not any((known.code, known.subject) == (fault.code, fault.subject) for known in diagnostics):
                    diagnostics += (fault.at(source, statement.line),)
        super().__init__("POLICY", details + statements, {**attributes, "device": device} if device else attributes)
        vars(self).update(
            statements=statements,
            name=name,
            source=source,
            format=format,
            origin=origin,
            details=details,
            hosts=tuple(hosts),
            device=device,
            sdk=sdk,
            packages=tuple(packages),
            apis=tuple(apis),
            api_reasons=tuple(api_reasons),
            cookie_days=cookie_days,
            judged_as=judged_as,
            vendor=vendor,
            opt_out_cookies=tuple(opt_out_cookies),
            cautions=tuple(cautions),
            scope=scope,
            remarks=tuple(remarks),
            text=tuple(text),
            diagnostics=diagnostics,
            understood=bool(statements) and all(found.severity != "error" for found in diagnostics),
        )

    @property
    def properties(self) -> Mapping[str, Any]:
        """Those fields that only some formats have, by name and read-only."""
        given = {"device": self.device, "sdk": self.sdk, "opt_out_cookies": self.opt_out_cookies}
        present = {key: value for key, value in given.items() if value}
        return FrozenMap(present | (self.vendor._asdict() if self.vendor else {}))

    def is_clear(self, vocabulary: Vocabulary) -> bool:
        """It is understood, and has no unreadable term. Only such a policy is accepted on its merits."""
        doubtful = [term for statement in self.statements for term in statement.terms if term.foreign]
        return self.understood and all(term.clarity(vocabulary) != "unreadable" for term in doubtful)

    def replace(self, **changes: Any) -> "Policy":
        """A copy with other values for some arguments of the constructor."""
        fields: dict[str, Any] = vars(self) | {"attributes": self.attributes}
        del fields["understood"]
        return Policy(**fields | changes)

    def without(self, names: Iterable[str], vocabulary: Vocabulary = VOCABULARY) -> "Policy":
        """This policy with some units, purposes or recipients struck out."""
        names = [names] if isinstance(names, str) else list(names)
        left = [kept for statement in self.statements if (kept := statement.without(names, vocabulary))]
        if self.statements and not left:
            left = [Statement.of([])]
        return self.replace(statements=left)
