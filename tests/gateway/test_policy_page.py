"""`check URL` on a site with no P3P, on loopback."""

import asyncio
from ipaddress import ip_network

import pytest

from policyengine import InputError
from policyengine.gateway import policy_page
from policyengine.gateway.fetching import Fetcher
from policyengine.gateway.request import Request
from tests.formats.prose.texts import pdf_of
from tests.gateway.sites import BY_FOLDER, WELL_KNOWN, Page

HTML = (("Content-Type", "text/html"),)
POLICY = Page(
    '<title>Privacy</title><h1>Privacy Policy</h1><p>We use your email address for marketing. You can <a href="/stop">opt out</a>.',
    headers=HTML,
)


def linking(*links):
    anchors = "".join(f'<a href="{address}">{words}</a>' for words, address in links)
    return Page(f"<html><p>We use cookies for advertising.</p><footer>{anchors}</footer>", headers=HTML)


@pytest.fixture
def site(origin):
    def start(pages):
        server = origin(pages)
        server.default = Page("", 404)
        return server

    return start


def find(url, **options):
    async def no_names(host):
        raise OSError("no such name")

    return asyncio.run(policy_page.find_policy(Fetcher(resolver=no_names, **options), Request.to(url)))


SITES = {
    "/legal/a": {"/": linking(("Your privacy choices", "/c"), ("Privacy Policy", "legal/a#top")), "/legal/a": POLICY, "/c": POLICY},
    "/full": {"/": linking(("Privacy", "/centre")), "/centre": Page('<a href="/full">Privacy notice</a>', headers=HTML), "/full": POLICY},
    "/privacy-policy": {"/": linking(("Privacy", "/gone")), "/privacy-policy": POLICY},
    "/moved": {"/privacy": Page(status=302, headers=(("Location", "/moved"),)), "/moved": POLICY},
    "/p.pdf": {"/": linking(("Privacy", "/p.pdf")), "/p.pdf": pdf_of([["Privacy Policy", "We collect your email address."]])},
    "/": {"/": POLICY},
}  # fmt: skip


@pytest.mark.parametrize("path", SITES)
def test_check_finds_the_policy_and_says_which_page_it_read(run, site, path):
    server = site(SITES[path])
    [found] = run("check", server.url, "--format", "json").objects
    assert (found["origin"], found["source"]) == ("prose", server.url + path)


def test_a_link_to_opt_out_is_made_absolute(site):
    server = site({"/": POLICY})
    assert [remark.link for remark in find(server.url).remarks] == [server.url + "/stop"]


def test_p3p_comes_first(run, site):
    server = site({WELL_KNOWN: BY_FOLDER, "/privacy": POLICY})
    assert run("check", server.url + "/accept/", "--format", "json").objects[0]["origin"] == "declared"
    assert "/privacy" not in server.paths


def test_a_front_page_that_answers_every_path_is_no_policy(run, site):
    server = site({})
    server.default = linking(*((f"Privacy {number}", f"/{number}") for number in range(50)))
    result = run("check", server.url)
    assert result.exit_code == 2
    assert "no privacy policy was found" in result.stderr
    assert len(server.paths) <= policy_page.MOST_PAGES + 2


def test_the_cause_is_told_for_a_policy_that_was_found_and_not_read(site):
    german = Page("<h1>Datenschutz</h1><p>Wir speichern Ihre Adresse und geben sie niemals weiter.", headers=HTML)
    huge = Page(b"x" * (policy_page.LARGEST_PAGE + 1))
    with pytest.raises(InputError) as failure:
        find(site({"/privacy": german, "/privacy-policy": huge}).url)
    assert [fault.code for fault in failure.value.diagnostics] == ["no-declaration", "not-english", "too-large"]


def test_a_link_is_followed_only_within_the_fetchers_networks(site, origin):
    other = origin({"/privacy": POLICY}, address="127.0.0.2")
    server = site({"/": linking(("Privacy Policy", other.url + "/privacy"))})
    with pytest.raises(InputError, match="private or local address"):
        find(server.url, networks=[ip_network("127.0.0.1/32")])
    assert not other.arrivals
    assert find(server.url).source == other.url + "/privacy"


def test_no_other_policy_stands_in_for_one_that_cannot_be_reached(site):
    server = site({"/": linking(("Privacy Policy", "/new")), "/new": Page("", 503), "/privacy": POLICY})
    with pytest.raises(InputError, match="links to its policy here, but the server answered 503"):
        find(server.url)
    server.pages["/new"] = Page("", 404)
    assert [note.code for note in find(server.url).diagnostics] == ["policy-link"]


def test_an_archived_policy_is_tried_last(site):
    links = linking(("Your privacy", "/now"), ("Privacy Policy (archived)", "/then"))
    server = site({"/": links, "/now": POLICY, "/then": POLICY})
    assert find(server.url).source == server.url + "/now"


@pytest.mark.parametrize(
    "onward",
    [
        '<a rel="next" href="/more">2</a>',
        '<iframe src="/more"></iframe>',
        '<a href="/more">Our full privacy policy</a>',
    ],
)
def test_a_policy_is_read_wherever_it_goes_on(site, onward):
    sale = Page("<h1>Privacy Policy</h1><p>We sell your precise location to data brokers.", headers=HTML)
    server = site({"/privacy": POLICY._replace(body=POLICY.body + onward), "/more": sale})
    whole = find(server.url + "/privacy")
    assert {"email", "precise_location"} <= {name for it in whole.statements for term in it.data for name in term.names}
    assert [note.code for note in whole.diagnostics] == ["further-part"]
    server.pages["/more"] = Page("", 503)
    assert [note.code for note in find(server.url + "/privacy").diagnostics] == ["unread-part"]


@pytest.mark.parametrize(
    "page",
    ['<meta http-equiv="refresh" content="0; url=/policy/1">', '<iframe src="/policy/1"></iframe>'],
    ids=["refresh", "frame"],
)
def test_a_page_that_only_leads_to_the_policy_is_followed(site, page):
    front = linking(("Privacy Policy", "/legal"))
    server = site({"/": front, "/legal": Page(page, headers=HTML), "/policy/1": POLICY, "/privacy": POLICY})
    assert find(server.url).source == server.url + "/policy/1"


def test_the_only_link_comes_before_the_usual_paths_and_a_strangers_frame_is_named(site, origin):
    framing = POLICY._replace(body=POLICY.body + '<iframe src="http://127.0.0.3:1/video"></iframe>')
    parent = origin({"/legal": framing}, address="127.0.0.2")
    server = site({"/": linking(("Privacy Policy", parent.url + "/legal")), "/privacy": POLICY})
    policy = find(server.url)
    assert policy.source == parent.url + "/legal"
    assert [note.code for note in policy.diagnostics] == ["other-site", "unread-part"]
    assert "another site" in policy.diagnostics[1].message
