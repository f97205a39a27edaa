"""From a document to a `Policy`, step by step."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from policyengine.formats.prose import Kind, lexicon, offers, pages
from policyengine.formats.prose.bank_form import bank_form_in
from policyengine.formats.prose.banners import without_banners
from policyengine.formats.prose.categories import mark_categories
from policyengine.formats.prose.claims import Claim
from policyengine.formats.prose.deferrals import deferral_in
from policyengine.formats.prose.definitions import mark_defined_names
from policyengine.formats.prose.narrowing import narrowed
from policyengine.formats.prose.passages import Block, from_text, mended, passages_in
from policyengine.formats.prose.pdf import from_pdf
from policyengine.formats.prose.records import with_records
from policyengine.formats.prose.refusals import NOT_ENGLISH, is_english, not_a_policy
from policyengine.formats.prose.remarks import remarks_on
from policyengine.formats.prose.retentions import retentions_in
from policyengine.formats.prose.rows import without_rows_that_say_no
from policyengine.formats.prose.sections import claims_of
from policyengine.formats.prose.statements import statements_from
from policyengine.formats.prose.subject import why_no_policy
from policyengine.formats.prose.text_tables import TextTables
from policyengine.inputs.document import Document
from policyengine.model.diagnostics import Diagnostic, error
from policyengine.model.policy import Paragraph, Policy
from policyengine.model.statement import Statement

MAX_CHARACTERS = 1_000_000
"""Of main text. The longest policies have about a fifth of that."""

_NO_STATEMENT = error("no-statement", "no sentence was found that says what is collected", "read the policy yourself")


@contextmanager
def _without_cycle_collector() -> Iterator[None]:
    """Reading makes many objects and no cycles. The collector's passes over them grow faster than the text does."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_cycle_collector()
def read_policy(document: Document, kind: Kind) -> Policy:
    blocks, unread = _blocks(document, kind)
    blocks = list(with_records(mended(blocks)))
    passages = list(dict.fromkeys(passages_in(blocks)))
    if sum(len(passage.text) for passage in passages) > MAX_CHARACTERS:
        raise _too_long(document)
    if not is_english(" ".join(passage.text for passage in passages if len(passage.text) > 40)):
        raise document.failure(NOT_ENGLISH)
    text = lexicon.marked_text(passages)
    paragraphs = [
        Paragraph(tuple([sentence.text for sentence in own]), is_heading=each.heading > 0, is_item=each.depth > 0)
        for each, own in text.items()
    ]
    blocks = without_rows_that_say_no(without_banners(blocks, text), text)
    text = {passage: text[passage] for passage in passages_in(blocks)}
    sentences = [sentence for each in text.values() for sentence in each]

    form = bank_form_in(sentences)
    text = lexicon.without_marks(text, form.sentences) if form.sentences else text
    mark_defined_names(sentences)
    categories = mark_categories(blocks, text)
    claims = [*narrowed(list(claims_of(blocks, text)), text), *form.claims]
    opt_outs, retentions = list(offers.opt_outs(text)), list(retentions_in(sentences))
    statements = statements_from(claims, categories, opt_outs, retentions) or _nothing_collected(claims)
    if cause := why_no_policy(text, claims, statements):
        raise document.failure(not_a_policy(cause), 1)

    faults = [] if statements else [_NO_STATEMENT.at(document.source)]
    return Policy(
        statements,
        source=document.source,
        format="prose",
        origin="prose",
        remarks=dict.fromkeys(remarks_on(text, claims, opt_outs, retentions, document.source)),
        text=paragraphs,
        diagnostics=faults + unread + deferral_in(sentences, document.source),
    )


def _too_long(document: Document) -> Exception:
    message = f"more than the limit of {MAX_CHARACTERS:,} characters of text"
    return document.failure(error("too-large", message, "save only the policy"))


def _blocks(document: Document, kind: Kind) -> tuple[list[Block], list[Diagnostic]]:
    """With a warning for each table that could not be read."""
    if kind == "pdf":
        return from_pdf(document.data, document.source, MAX_CHARACTERS), []
    if kind == "html":
        return pages.from_html(document.loose_text, document.source), []
    if len(document.loose_text) > MAX_CHARACTERS:
        raise _too_long(document)
    tables = TextTables(document.loose_text)
    blocks = pages.from_markdown(tables.rest, document.source) if kind == "markdown" else from_text(tables.rest)
    return list(tables.among(blocks)), tables.warnings(document.source)


def _nothing_collected(claims: list[Claim]) -> list[Statement]:
    for claim in claims:
        if claim.is_denied and claim.act == "collect" and claim.mentions_data and not claim.data:
            return [Statement.of([], line=claim.sentences[-1].line, quotes=[claim.sentences[-1].text])]
    return []
