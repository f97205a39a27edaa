"""A table that was copied from a browser, or saved as text."""

import pytest

from policyengine.engine.overview import overview
from tests.formats.prose.texts import OPENING, policy_in, read_after_opening, spelt

ROWS = [
    ["Personal data", "Purpose", "Shared with"],
    ["Email address", "Marketing", "Data brokers"],
    ["IP address", "Security", "None"],
]
AFTER = "\n\nWe use your name for analytics."


def laid_out(rows, gap):
    return "\n".join(gap.join(row) for row in rows)


def in_markdown(rows):
    titles, *body = ("| " + " | ".join(row) + " |" for row in rows)
    return "\n".join([titles, "|---" * len(rows[0]) + "|", *body])


@pytest.mark.parametrize("name", ["policy.md", "policy.txt"])
@pytest.mark.parametrize("gap", ["\t", "  ", "       "])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\n\n"])
def test_it_is_read_as_the_same_table_in_markdown_is(name, gap, ending):
    policy = policy_in((OPENING + laid_out(ROWS, gap) + AFTER).replace("\n", ending), name)
    assert spelt(policy) == spelt(policy_in(OPENING + in_markdown(ROWS) + AFTER))
    assert "email | marketing_messages | ours" in spelt(policy)
    assert not policy.diagnostics


def test_its_statements_keep_their_lines():
    policy = policy_in(OPENING + laid_out(ROWS, "\t") + AFTER)
    assert [statement.line for statement in policy.statements][-2:] == [7, 9]


def test_the_corner_above_the_rows_may_be_empty():
    rows = [["Purpose", "Sold to"], ["Email address", "Marketing", "Advertisers"]]
    assert "email | company_revenue | advertisers" in read_after_opening(laid_out(rows, "    "))


def test_rows_over_several_lines_are_reported():
    text = laid_out(ROWS[:2], "\t") + "\nAnd other firms\nIP address\tSecurity\n"
    policy = policy_in(OPENING + text)
    assert [(fault.code, fault.line) for fault in policy.diagnostics] == [("broken-table", 5)]
    assert "A table could not be divided into rows" in overview(policy)[-1].answer


def test_two_spaces_after_a_full_stop_make_no_table():
    text = "Your data.  Why we use it\nWe use your name for analytics.  We use your age for security."
    assert read_after_opening(text) == ["name | analytics | ours", "age | security | ours"]


@pytest.mark.parametrize(
    ("cell", "is_shared"),
    [("All of those listed below", True), ("Record labels", True), ("Our staff only", False), ("Not shared", False)],
)
def test_unknown_words_under_recipients_still_stand_for_somebody(cell, is_shared):
    statements = read_after_opening(in_markdown([["Personal data", "Recipients"], ["Email address", cell]]))
    assert ("email | ~ | other_recipient" in statements) == is_shared


@pytest.mark.parametrize("gap", ["\t", "\n\n"])
def test_titles_above_cells_that_each_stand_on_their_own_line_are_reported(gap):
    titles = gap.join(["Category", "Sources", "Purposes", "Third parties that we disclose it to"])
    policy = policy_in(OPENING + titles + "\nEmail address\n\nYou\n\nMarketing\n\nAdvertisers\n", "policy.txt")
    assert [(fault.code, fault.line) for fault in policy.diagnostics] == [("broken-table", 5)]


def test_a_caption_shows_third_parties_to_be_sources():
    rows = [["Categories of third parties", "Data categories"], ["Advertising partners", "Email address"]]
    assert "email | advertising | advertisers" in read_after_opening(laid_out(rows, "\t"))
    assert read_after_opening("Sources that we receive your data from\n" + laid_out(rows, "\t")) == ["email | ~ | ours"]
