"""The Check view, in Chromium and Firefox."""

import json
import plistlib
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from policyengine import Policy, Statement, read
from policyengine.profile import Disclosure
from policyengine.web import check, submissions
from policyengine.web.boxes import Trial
from policyengine.web.shelf import Shelf
from tests.gateway.sites import Origin, Page

OPTIONAL = """statements:
- {data: [email], purposes: [current], recipients: [ours], retention: 1 day}
- {data: [email, browsing_history, precise_location], purposes: [tracking], recipients: [data_brokers], choice: opt-out}
"""
DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.getElementById("drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


@pytest.fixture
def view(serve, tab):
    """The served page, with the tab on its Check view."""
    served = serve("balanced")
    tab.goto(served.url + "check")
    return served


@pytest.fixture
def verdict(tab):
    return tab.locator(".outcome .badge")


@pytest.fixture
def site(examples):
    policy = Page((examples / "prose/larkspur.md").read_text(), headers=(("Content-Type", "text/markdown"),))
    front = Page('<html><a href="/legal">Privacy policy</a>', headers=(("Content-Type", "text/html"),))
    with Origin({"/": front, "/legal": policy}) as site:
        yield site
        site.shutdown()


def drop(tab, files):
    tab.evaluate(DROP, [[name, list(data)] for name, data in files.items()])


def box(tab, name):
    return tab.locator(f"[id='keep:{name}']")


def listed(tab):
    cells = "rows => rows.map(row => [row.querySelector('.name').textContent, row.dataset.outcome])"
    return sorted(map(tuple, tab.locator("#verdicts tbody tr").evaluate_all(cells)))


def test_check_follows_what_is_unticked(served, tab, expect):
    tab.goto(served.url + "check")
    tab.get_by_label("Paste or drop").fill(
        "name: Quiz\nstatements: [{data: [medical, page_views], purposes: [tracking, admin], recipients: [advertisers]}]"
    )
    verdict, medical = tab.locator(".outcome .badge"), tab.locator("label:has([value=medical])")
    expect(verdict).to_have_text("block")
    expect(medical).to_contain_text("critical")
    expect(medical).to_contain_text("Without it: accept")
    expect(tab.locator("#every-action")).to_contain_text("singled out")
    tab.locator("[id='keep:medical']").press("Space")
    expect(verdict).to_have_text("accept")
    expect(tab.locator("[id='keep:medical']")).to_be_focused()
    expect(tab.locator("#verdict .decision")).not_to_contain_text("singled out")
    expect(medical).to_contain_text("With it: block")

    tab.get_by_label("Paste or drop").fill(
        "statements: [{data: [email], purposes: [tracking, current], recipients: [data_brokers]}]"
    )
    expect(tab.locator("[id='keep:email']")).to_be_checked()
    expect(verdict).to_have_text("block")
    before = float(tab.locator(".cost > b").inner_text())
    tab.locator("[id='keep:tracking']").uncheck()
    expect(tab.locator(".outcome")).to_contain_text("As declared")
    assert float(tab.locator(".cost > b").inner_text()) < before

    tab.get_by_label("Paste or drop").fill("<POLICY>\n<STATEMENT>")
    expect(tab.locator("#verdict")).to_contain_text("line 2")


def test_agreeing_under_limit_leaves_out_what_is_declined_and_can_be_undone(view, tab, expect, verdict):
    view.profile.disclose([earlier := Disclosure("shop.example", "age", "current", "ours", "no_retention")])
    tab.locator("#url").fill("shop.example")
    tab.locator("#text").fill(OPTIONAL)
    expect(verdict).to_have_text("limit")
    tab.get_by_role("button", name="declined as advised").click()
    expect(tab.locator("#recorded")).to_contain_text("shop.example holds email address.")
    expect(verdict).to_have_text("limit")
    assert {entry.purposes for entry in view.profile.snapshot().disclosures} == {"current"}

    tab.reload()
    tab.get_by_role("button", name="Undo").click()
    expect(tab.locator("#notice")).to_contain_text("Took back")
    expect(tab.locator("#recorded")).to_have_count(0)
    assert view.profile.snapshot().disclosures == (earlier,)

    tab.reload()
    tab.get_by_role("button", name="all that is ticked").click()
    expect(tab.locator("#recorded")).to_contain_text("precise location")
    expect(verdict).to_have_text("block")


def test_recorded_is_said_only_of_a_record(view, tab, expect, verdict):
    tab.locator("#url").fill("shop.example")
    tab.locator("#text").fill("statements: [{data: [email], purposes: [current], recipients: [ours]}]")
    box(tab, "ours").uncheck()
    expect(tab.locator("#parts")).to_contain_text("went with what you unticked")
    tab.locator("#disclose").click()
    expect(tab.locator("#notice")).to_contain_text("Nothing was recorded")
    assert not view.profile.snapshot().disclosures

    box(tab, "ours").check()
    expect(tab.locator(".outcome")).not_to_contain_text("As declared")
    tab.locator("#disclose").click()
    expect(tab.locator("#notice")).to_contain_text("Recorded what shop.example holds")
    recorded = view.profile.snapshot().disclosures
    tab.reload()
    tab.locator("#disclose").click()
    expect(tab.locator("#notice")).to_contain_text("Nothing was added")
    assert view.profile.snapshot().disclosures == recorded


def test_only_the_declaration_that_was_shown_is_recorded(served):
    answer = served.post("check", do="disclose", text=OPTIONAL, url="shop.example", digest="of another")
    assert (answer.status, served.profile.snapshot().disclosures) == (400, ())


def test_back_and_reload_bring_the_boxes_and_their_verdict(view, tab, expect, verdict):
    tab.goto(view.url + "check?example")
    box(tab, "advertisers").uncheck()
    expect(verdict).to_have_text("accept")
    tab.get_by_role("link", name="My data").click()
    expect(tab.locator("h1")).to_have_text("My data")
    for leave in ("history.back()", "location.reload()"):
        tab.evaluate(f"document.body.dataset.left = ''; setTimeout(() => {leave})")
        expect(tab.locator("body:not([data-left]) .outcome")).to_contain_text("As declared: block")
        expect(verdict).to_have_text("accept")
        expect(box(tab, "advertisers")).not_to_be_checked()
        expect(box(tab, "email")).to_be_checked()


def test_every_dropped_file_is_judged_and_outlives_a_reload(view, tab, expect, verdict, examples):
    manifest = examples / "app/Pods/AdBeacon/PrivacyInfo.xcprivacy"
    binary = plistlib.dumps(plistlib.loads(manifest.read_bytes()), fmt=plistlib.FMT_BINARY)
    drop(tab, {"a.xcprivacy": binary, "b.yaml": f"name: Shop\n{OPTIONAL}".encode(), "c.xml": b""})
    expect(tab.locator("#verdicts tbody tr")).to_have_count(3)
    alone = view.gateway.engine.decide(read(manifest)[0]).verdict
    assert [outcome for _, outcome in listed(tab)] == ["limit", alone, "error"]
    tab.get_by_role("button", name="Shop").click()
    expect(verdict).to_have_text("limit")
    tab.reload()
    expect(tab.locator(".outcome")).to_contain_text("limit Shop")
    expect(tab.locator("tr[aria-current]")).to_contain_text("Shop")


def test_a_refused_or_empty_file_takes_the_place_of_the_last_verdict(serve, tab, expect, verdict, monkeypatch):
    monkeypatch.setattr(check, "LARGEST_UPLOAD", 1000)
    tab.goto(serve().url + "check")
    for name, data, cause in [
        ("big.zip", b"x" * 1001, "limit"),
        ("none.xml", b"", "empty"),
        ("b.yaml", b" \n", "empty"),
    ]:
        drop(tab, {"good.yaml": OPTIONAL.encode()})
        expect(tab.locator("#verdict")).to_contain_text("good.yaml")
        drop(tab, {name: data})
        expect(verdict).to_have_text("error")
        expect(tab.locator("#verdict")).to_contain_text(name)
        expect(tab.locator("#verdict .faults")).to_contain_text(cause)
        expect(tab.locator("#text")).to_have_value("")
        expect(tab.locator(".boxes")).to_have_count(0)


def test_a_verdict_does_not_stand_beside_text_that_was_never_judged(view, tab, expect, verdict):
    tab.goto(view.url + "check?example")
    tab.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()) }")
    tab.locator("#text").fill(OPTIONAL)
    expect(tab.locator("#notice")).to_contain_text("does not answer")
    expect(verdict).to_be_hidden()


@pytest.mark.parametrize("name", ["trail.zip", "captures/monday.har", "tcf/vendors-1.json"])
def test_the_table_has_what_the_command_reports(view, tab, expect, examples, run, tmp_path, name):
    file = shutil.make_archive(tmp_path / "trail", "zip", examples / "trail") if ".zip" in name else examples / name
    tab.set_input_files("#upload", file)
    expect(tab.locator("#verdicts")).to_be_visible()
    on_the_page, first = listed(tab), tab.locator("#verdicts .name").last
    tab.locator("#filter").fill(wanted := first.inner_text())
    tab.locator("#verdicts tr:not([hidden]) .name").last.click()
    expect(tab.locator(".outcome")).to_contain_text(wanted)
    expect(tab.locator("#filter")).to_have_value(wanted)

    (report := tmp_path / "report.html").write_text(run("check", file, "--format", "html").stdout)
    tab.goto(report.as_uri())
    assert len(on_the_page) > 1
    assert on_the_page == listed(tab)


def test_prose_has_its_quotes_marked_in_its_text(view, tab, expect, examples):
    text = (examples / "prose/larkspur.md").read_text()
    [policy] = read(text.encode(), source="pasted")
    tab.locator("#text").fill(text)
    expect(tab.locator("#policy")).to_be_visible()
    marks = tab.locator("#policy mark[tabindex]").all_text_contents()
    assert {quote for statement in policy.statements for quote in statement.quotes} <= set(marks)
    assert len(marks) < sum(len(paragraph.sentences) for paragraph in policy.text)
    quotes = tab.locator("#verdict q")
    expect(tab.get_by_role("button", name="in the text")).to_have_count(quotes.count())
    tab.get_by_role("button", name="in the text").first.click()
    expect(tab.locator("mark:focus")).to_have_text(quotes.first.text_content())
    expect(tab.locator("mark:focus")).to_be_in_viewport()


@pytest.mark.parametrize("field", ["#text", "#url"])
def test_an_address_is_fetched_once_and_only_on_request(view, tab, expect, verdict, site, run, field):
    tab.locator(field).fill(site.url)
    expect(tab.locator("#verdict")).to_contain_text("Press Check")
    tab.reload()
    expect(tab.locator("#verdict")).to_contain_text("Press Check")
    assert not site.paths
    tab.get_by_role("button", name="Check").click()
    expect(tab.locator("#verdict")).to_contain_text(f"{site.url}/legal")
    expect(tab.locator("#policy .cited[tabindex]").first).to_be_visible()
    asked, shown = site.paths, verdict.inner_text()
    box(tab, "email").uncheck()
    tab.reload()
    expect(tab.locator(".outcome")).to_contain_text("As declared")
    assert site.paths == asked
    # Playwright keeps an event loop running in this thread.
    with ThreadPoolExecutor(1) as thread:
        printed = thread.submit(run, "check", site.url, "--format", "json").result().stdout
    assert json.loads(printed)["verdict"] == shown
    assert site.paths == asked * 2


def test_another_origin_cannot_have_anything_fetched(view, tab, expect, site):
    """It is even told the secret."""
    fields = {"do": "submit", "text": f"{site.url}/legal", "url": f"{site.url}/legal"}
    send = """async ([url, fields]) => {
        const body = new URLSearchParams(fields);
        await fetch(url, {method: "POST", mode: "no-cors", body}).catch(() => {});
        setTimeout(() => location.assign(`${url}?${body}`));
    }"""
    tab.goto(site.url)
    tab.evaluate(send, [view.url + "check", fields])
    expect(tab.locator("#verdict")).to_contain_text("The verdict appears here")
    for path in ("check", "upload"):
        assert view.post(path, {"Origin": site.url}, **fields).status == 403
    assert not {"/legal", "/w3c/p3p.xml"} & set(site.paths)


def test_a_name_in_the_form_is_never_read_from_disk(served, examples):
    for name in ("p3p/bookshop.xml", "captures/monday.har", "app"):
        answer = served.post("check", do="check", file=f"unknown-key/{examples / name}")
        assert "no longer held" in answer.text


def test_uploads_make_room_for_each_other():
    shelf = Shelf(room=submissions.LARGEST_UPLOAD)
    keys = [shelf.put(name, submissions.LARGEST_UPLOAD // 2) for name in "abc"]
    assert list(map(shelf.get, keys)) == [None, "b", "c"]


def test_the_site_that_is_shown_is_the_one_that_is_used(view, tab, expect, site):
    tab.locator("#url").fill("shop.example")
    tab.locator("#text").fill(site.url)
    expect(tab.locator("#pasted-site")).to_contain_text(site.url)
    expect(tab.locator("#url")).to_be_hidden()
    tab.get_by_role("button", name="Check").click()
    expect(tab.locator("#verdict")).to_contain_text(f"{site.url}/legal")
    assert "shop.example" not in tab.locator("#check").inner_text()

    tab.locator("#text").fill(OPTIONAL)
    expect(tab.locator("#url")).to_be_visible()
    expect(tab.locator("#pasted-site")).to_be_hidden()
    expect(tab.locator("#verdict")).to_contain_text("records what shop.example holds")


def test_what_was_passed_over_or_warned_of_is_named(view, tab, expect, run, write, examples, tmp_path):
    write("app/build.gradle", 'dependencies { implementation "org.unheard:of:1.0" }')
    write("app/other.xml", "<other/>")
    write("app/odd.xml", re.sub("<ACCESS>.*</ACCESS>", "", (examples / "p3p/bookshop.xml").read_text()))
    write("app/shop.yaml", OPTIONAL)
    file = shutil.make_archive(tmp_path / "app", "zip", tmp_path / "app")
    [count] = re.findall(r"\d+ warnings?", run("check", file).stdout)
    tab.set_input_files("#upload", file)
    expect(tab.locator("#passed-over li", has_text="other.xml")).to_be_visible()
    expect(tab.locator("#listing")).to_contain_text("`policyengine check --sdk-table` on the command line")
    expect(tab.locator("#warnings")).to_contain_text(f"{count}, in bookshop")
    tab.locator("#verdicts tr", has_text="(1 warning)").locator(".name").click()
    expect(tab.locator("#verdict .faults")).to_contain_text("ACCESS is not stated")


def test_unticking_a_narrow_recipient_leaves_the_wide_one_that_is_ticked(engine):
    policy = Policy([Statement.of(["email"], ["contact"], [to]) for to in ("advertisers", "other_recipient")])

    def left_without(name):
        trial = Trial(engine, engine.decide(policy), policy, {name})
        return [name for it in trial.left.statements for term in it.recipients for name in term.names]

    assert (left_without("advertisers"), left_without("other_recipient")) == (["other_recipient"], [])
