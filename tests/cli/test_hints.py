"""A hint says what to do, to someone who has only the installed program."""

import gzip

import pytest

from policyengine import read
from tests.declarations import vendor, vendor_list


def hints(data):
    return " | ".join(fault.hint or "" for policy in read(data) for fault in policy.diagnostics)


def test_an_unknown_value_gets_the_known_ones():
    assert "one of: 1, 2, 3" in hints(vendor_list(vendor(purposes=[99])))


def test_only_what_may_be_a_token_gets_a_suggestion():
    assert "did you mean" not in hints(b'P3P: CP="This is not a P3P policy!"')
    assert "did you mean 'NAV'" in hints(b'P3P: CP="NOI CUR OUR NOR NAVV"')


def test_a_policy_without_a_statement_gets_a_whole_sentence():
    assert "if nothing is collected, add one" in hints(b'<POLICY xmlns="http://www.w3.org/2002/01/P3Pv1"/>')


def test_gzip_is_not_taken_for_another_encoding(run, write):
    assert "gzipped" in run("rules", "lint", write("my.rules", gzip.compress(b"otherwise weigh"))).output


def test_what_is_no_list_is_not_sent_to_the_docs_folder(run, examples):
    assert "third-party-web" in run("sources", "add", examples / "p3p/bookshop.xml").stderr


@pytest.mark.parametrize("amount", ["1,000", "$10", "0", "nan"])
def test_a_bad_amount_gets_an_example(run, amount):
    for result in (run("profile", "answer", "spam", "more", amount), run("profile", "price", "spam", amount)):
        assert (result.exit_code, "such as 1000 or 2.50" in result.stderr) == (2, True)


def test_an_action_is_found_by_its_title(run):
    assert "did you mean 'telemarketing'" in run("profile", "answer", "sales_calls", "more", "3").stderr
