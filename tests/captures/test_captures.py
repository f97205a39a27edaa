import base64
import gzip
import hashlib
import json
import re
import subprocess
import sys
import tarfile
import tracemalloc
import zipfile
from pathlib import Path
from urllib.parse import quote, unquote

import pytest

from policyengine import InputError, read
from policyengine.captures import CaptureJudge
from policyengine.gateway import Request, offline_judge
from policyengine.inputs.items import Item
from policyengine.profile import Profile
from policyengine.support import parallel
from tests.captures.invented import PAGE, capture, entry, visit

EMAIL = "Ada.Byron@mail.example"
SHA256 = hashlib.sha256(EMAIL.lower().encode()).hexdigest()
ID = "7f3a9c1e5b2d8046"
REPORTS = ("text", "json", "csv", "sarif", "html")


@pytest.fixture
def hosts(run, write, add_lists):
    """Checks some entries under the example lists, and gives the rows by host."""
    add_lists()

    def hosts(*entries, options=()):
        result = run("check", write("site.har", capture(*entries)), "--format", "json", *options)
        return {row["host"]: row for row in result.objects}

    return hosts


@pytest.fixture
def days(examples, add_lists):
    add_lists()
    return examples / "captures" / "monday.har", examples / "captures" / "friday.har"


def received(row):
    return {each["what"]: (each["inferred"], each["places"]) for each in row["received"]}


def test_a_row_for_each_host(run, days, examples):
    result = run("check", days[1], "--format", "json")
    assert result.exit_code == 1
    assert [(row["host"], row["verdict"], row["origin"], row["owner"], row["purpose"]) for row in result.objects] == [
        ("stats.countwell.example", "block", "listed", "Countwell", "analytics"),
        ("sync.pixels.example", "block", "listed", "Pixels, Inc.", "something to block"),
        ("fonts.letters.example", "limit", None, None, None),
        ("cdn.swift.example", "limit", "listed", "Swift CDN", "a content delivery network"),
        ("news.example", "accept", None, None, None),
    ]
    [declared] = run("check", examples / "thermostat.yaml", "--format", "json").objects
    assert all(declared.keys() < row.keys() for row in result.objects)
    tracker, unknown = result.objects[1:3]
    assert tracker["actions"] and tracker["cost"] > tracker["tolerance"]
    assert tracker["cookies"] == [{"name": "px", "days": 90, "purpose": None}]
    assert unknown["cost"] is None


@pytest.mark.parametrize("preset", ["balanced", "strict", "relaxed"])
def test_each_request_gets_the_gateways_verdict(hosts, preset):
    from policyengine import Engine

    urls = [
        "https://portal.example/track/a.js",
        "https://portal.example/b.js",
        "https://portal.example/c.js",
        "https://new.example/d.js",
    ]
    rows = hosts(visit(), *map(entry, urls), options=["--rules", preset])
    judge = offline_judge(Engine.load(preset))
    verdicts = [judge.offline(Request.to(url, party="third", page=PAGE)).verdict for url in urls]
    assert rows["portal.example"]["requests"] == {it: verdicts[:3].count(it) for it in ("block", "limit", "accept")}
    assert (rows["portal.example"]["verdict"], rows["new.example"]["verdict"]) == (verdicts[0], verdicts[3])


def test_a_host_that_is_listed_by_path_is_not_called_a_tracker_whole(hosts):
    row = hosts(visit(), entry("https://news.example/collect?cid=1", "image"))["news.example"]
    assert (row["verdict"], row["third_party"]) == ("block", False)
    assert row["why"].startswith("listed in part as") and "1 of its 2 requests" in row["reason"]


def test_the_users_choice_holds(hosts):
    Profile().set_choice("new.example", "block")
    entries = visit(), entry("https://new.example/a.js")
    row = hosts(*entries)["new.example"]
    assert (row["verdict"], row["decided_by"]) == ("block", "choice")
    assert hosts(*entries, options=["--no-profile"])["new.example"]["verdict"] == "limit"


def test_a_tcf_vendor_is_named(hosts, examples):
    from policyengine.gateway import sources

    text = (examples / "tcf" / "vendors-1.json").read_text()
    copy = sources.VendorCopy("https://list.example/", 0, text, {}, {})
    url = next(url for url in copy.disclosure_urls() if "profilo" in url)
    copy.disclosures[url] = (examples / "tcf" / "profilo-storage.json").read_text()
    sources.save(copy)
    [claim] = copy.claims()
    host = claim.hosts[0].replace("*", "www")
    row = hosts(visit(), entry(f"https://{host}/a.js"))[host]
    assert row["tcf_vendors"] == [{"id": claim.vendor.id, "name": claim.name}]
    assert (row["id"], row["origin"]) == (claim.vendor.id, "declared")


class TestPages:
    def test_a_frames_own_requests_are_a_third_partys(self, hosts):
        inside = entry(
            "https://pixels.example/a.js", referer="https://pixels.example/", headers={"Sec-Fetch-Site": "same-origin"}
        )
        row = hosts(visit(), entry("https://pixels.example/frame", "iframe"), inside)["pixels.example"]
        assert (row["requests"]["block"], row["sites"]) == (2, ["news.example"])

    def test_without_sec_fetch_a_redirect_leads_to_the_page_and_a_frame_is_none(self, hosts):
        html = {"Accept": "text/html", "Upgrade-Insecure-Requests": "1"}
        rows = hosts(
            entry("http://old.example/", None, None, status=301, answer={"Location": PAGE}, pageref="a"),
            entry(PAGE, None, None, headers=html, pageref="a"),
            entry("https://img.news.example/1", None, None, pageref="a"),
            entry("https://pixels.example/frame", None, None, headers=html, pageref="a"),
            entry("https://countwell.example/looks", None, mime="text/css", pageref="a"),
        )
        assert {host: row["verdict"] for host, row in rows.items()} == {
            **dict.fromkeys(["old.example", "news.example", "img.news.example"], "accept"),
            "pixels.example": "block",
            "countwell.example": "limit",
        }

    def test_tabs_are_told_apart(self, hosts):
        rows = hosts(
            visit(),
            visit("https://shop.example/"),
            entry("https://img.news.example/a.js"),
            entry("https://api.shop.example/a.js"),
        )
        assert (rows["img.news.example"]["third_party"], rows["api.shop.example"]["third_party"]) == (False, True)

    def test_a_recording_that_began_late(self, hosts):
        rows = hosts(entry("https://pixels.example/a.js", None), entry("https://news.example/b.js", None))
        assert (rows["pixels.example"]["verdict"], rows["news.example"]["verdict"]) == ("block", "accept")


@pytest.mark.parametrize(
    ("target", "more", "expected"),
    [
        (f"?u={quote(quote(PAGE + '?a=1', safe=''))}", {}, {"page_address": (False, ["url"])}),
        ("", {"body": json.dumps({"at": PAGE}).replace("/", "\\/")}, {"page_address": (False, ["body"])}),
        ("", {"referer": PAGE}, {"page_address": (False, ["referrer"])}),
        ("", {"referer": "https://news.example/moved/by/a/script"}, {"page_address": (False, ["referrer"])}),
        ("", {"referer": "https://news.example/site.css"}, {}),
        (f"?image={PAGE}1.png&site=https://news.example/", {}, {}),
        (f"?e={quote(EMAIL)}", {}, {"email": (False, ["url"])}),
        ("", {"headers": {"Cookie": f"who={quote(EMAIL)}"}}, {"email": (False, ["cookie"])}),
        ("logo@2x.png?lib=react@18.2.0&dsn=https://key@errors.example/1", {}, {}),
        (f"?ud[em]={SHA256}", {}, {"email_hash": (True, ["url"])}),
        (f"?etag={SHA256}&em={hashlib.sha256(b'').hexdigest()}", {}, {}),
        ("?lat=52.3731&lon=-4.89", {}, {"coordinates": (True, ["url"])}),
        (
            "",
            {"body": '{"geo": {"latitude": 52.37, "longitude": 4.89, "zip": "90210"}}'},
            {"coordinates": (True, ["body"]), "postcode": (True, ["body"])},
        ),
        ("?ll=52.37%2C4.89", {}, {"coordinates": (True, ["url"])}),
        ("?lat=0.0&lon=0.0&plat=1.5&long=2.5&zip=true", {}, {}),
        ("?lat=152.3&lon=4.8", {}, {}),
    ],
)
def test_what_a_host_received(hosts, target, more, expected):
    rows = hosts(
        visit(), entry("https://news.example/site.css", "style"), entry(f"https://new.example/{target}", **more)
    )
    assert received(rows["new.example"]) == expected


def test_an_address_in_the_clear_gives_its_disguises_away(hosts):
    disguised = f"https://new.example/?a={SHA256.upper()}&b={base64.b64encode(EMAIL.encode()).decode()}"
    rows = hosts(visit(), entry(disguised), entry("https://news.example/join", body=f"mail={quote(EMAIL)}"))
    assert received(rows["new.example"]) == {"email": (False, ["url"]), "email_hash": (False, ["url"])}


@pytest.mark.parametrize(
    "more", [{"status": 0}, {"status": -1}, {"_fromCache": "disk"}, {"_fetchType": "Memory Cache"}]
)
def test_what_got_no_answer_is_not_said_to_have_arrived(hosts, more):
    row = hosts(visit(), entry(f"https://new.example/?e={EMAIL}", **more))["new.example"]
    assert (row["unanswered"], row["received"][0]["answered"]) == (1, False)
    assert "was to get an email address" in row["why"]


@pytest.mark.parametrize(
    ("cookie", "receiver", "partners"),
    [
        (f"id=v1.{ID}", "new.example", ["countwell.example"]),
        (f"id={ID}", "countwell-static.example", None),
        (f"consent={ID}", "new.example", None),
        ("at=1772366400123", "new.example", None),
        ("edition=international", "new.example", None),
    ],
)
def test_an_id_is_shared_only_between_owners(hosts, cookie, receiver, partners):
    value = re.split("[=.]", cookie)[-1]
    rows = hosts(visit(), entry(f"https://{receiver}/?x={value}"), entry("https://countwell.example/", sets=[cookie]))
    assert [each["shared_with"] for each in rows[receiver]["received"]] == ([partners] if partners else [])


def test_an_id_is_found_in_a_capture_without_cookies(hosts):
    rows = hosts(visit(), entry(f"https://a.example/?user_id={ID}"), entry(f"https://b.example/{ID}"))
    assert received(rows["b.example"]) == {"shared_id": (True, ["url"])}


@pytest.mark.parametrize("is_script_first", [True, False])
def test_a_scripts_name_is_an_id_only_if_it_was_one_before(hosts, is_script_first):
    script, beacon = entry(f"https://a.example/{ID}.js"), entry(f"https://b.example/?uid={ID}", "image")
    rows = hosts(visit(), *([script, beacon] if is_script_first else [beacon, script]))
    assert ("shared_id" in received(rows["a.example"])) != is_script_first


def test_a_script_that_is_named_after_its_own_cookie_holds_an_id(hosts):
    script = entry(f"https://a.example/{ID}.js", headers={"Cookie": f"uid={ID}"})
    rows = hosts(visit(), script, entry(f"https://b.example/?x={ID}", "image"))
    assert "shared_id" in received(rows["b.example"])


def test_text_that_is_no_unicode(hosts):
    row = hosts(visit(), entry("https://new.example/\ud800", sets=["\ud800=1; Max-Age=999999"]))["new.example"]
    assert row["verdict"] == "limit"


def test_only_lasting_cookies_are_listed(hosts):
    sets = ["session=1", "brief=1; Max-Age=600", "gone=; Max-Age=0", "year=1; Max-Age=31536000"]
    assert hosts(visit(sets=sets))["news.example"]["cookies"] == [{"name": "year", "days": 365, "purpose": None}]


class TestRoutes:
    def test_the_same_rows_wherever_it_lies(self, run, write, days, tmp_path, monkeypatch):
        data = days[1].read_bytes()

        def rows(*arguments, **options):
            return [row | {"source": ""} for row in run("check", *arguments, "--format", "json", **options).objects]

        named = rows(days[1])
        files = {"a.har": data, "b.HAR.gz": gzip.compress(data), "c.json": data, "d": gzip.compress(data)}
        with zipfile.ZipFile(tmp_path / "all.zip", "w") as zipped, tarfile.open(tmp_path / "all.tgz", "w:gz") as tarred:
            for name, content in (files | {"config.json": b'{"log": {"level": "debug"}}'}).items():
                zipped.writestr(name, content)
                tarred.add(write(f"folder/{name}", content), name)
        assert rows("-", input=data) == rows("-", input=gzip.compress(data)) == named
        assert rows(tmp_path / "all.zip") == rows(tmp_path / "all.tgz") == named * 4
        monkeypatch.setattr(parallel, "PATIENCE", 0)
        write("folder/e.har", data)
        assert rows(tmp_path / "folder", "--jobs", "2") == named * 5

    def test_past_the_size_of_a_declaration(self, run, write, tmp_path, engine):
        bulky = entry("https://new.example/a.js", padding="x" * 2**19)
        path = write("big.har", capture(visit(), *[bulky] * 40))
        with zipfile.ZipFile(tmp_path / "big.zip", "w") as zipped:
            zipped.write(path, "big.har")
        for result in (
            run("check", tmp_path / "big.zip", "--format", "json"),
            run("check", "-", "--format", "json", input=path.read_bytes()),
        ):
            assert result.objects[0]["requests"]["limit"] == 40
        tracemalloc.start()
        CaptureJudge(engine)(Item(str(path)))
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak < path.stat().st_size / 2

    def test_a_broken_one_in_a_folder_is_an_error(self, run, write, days):
        result = run("check", write("folder/a.har", days[0].read_text()[:-9]).parent)
        assert result.exit_code == 2 and "cut short" in result.stderr

    def test_where_only_a_declaration_will_do(self, run, days):
        for command in (["check", "--together"], ["facts"]):
            result = run(*command, days[0])
            assert result.exit_code == 2 and "not a declaration" in result.stderr
        with pytest.raises(InputError, match="not a declaration"):
            read(days[0])
        assert run("validate", days[0]).exit_code == 0


@pytest.mark.parametrize("report", REPORTS)
def test_nothing_passes_unseen(run, write, report):
    entries = (
        visit(),
        entry("data:image/png;base64,AAAA"),
        entry("https://no host/?secret"),
        entry("https://a.example/", headers={"Content-Length": "9"}),
    )
    result = run("check", write("a.har", capture(*entries)), "--format", report)
    said = " ".join(result.output.split())
    for words in (
        "no tracker lists",
        "1 request for what is in the browser",
        "no valid web address",
        "holds no cookie",
        "leaves out the body",
    ):
        assert words in said
    assert "secret" not in said
    assert run("check", write("b.har", capture()), "--format", report).exit_code == 2


@pytest.mark.parametrize("report", REPORTS)
def test_every_report_says_what_was_seen(run, days, report):
    said = " ".join(run("check", days[1], "--format", report).stdout.split())
    assert "sync.pixels.example" in said and "Pixels, Inc" in said and "coordinates" in said
    assert "declares" not in said


class TestChanges:
    def test_a_new_tracker_fails_under_a_baseline(self, run, days, tmp_path):
        baseline = ["--baseline", tmp_path / "baseline.yaml"]
        assert run("check", days[0], *baseline, "--add-exceptions", "agreed").exit_code == 0
        assert run("check", days[0], *baseline).exit_code == 0
        result = run("check", days[1], *baseline, "--format", "json")
        assert result.exit_code == 1
        assert [row["host"] for row in result.objects if "exception" not in row] == [
            "sync.pixels.example",
            "news.example",
        ]

    def test_an_exception_outlasts_a_changing_name_but_not_a_leak(self, hosts, run, write, tmp_path):
        baseline = ["--baseline", tmp_path / "baseline.yaml"]
        run(
            "check",
            write("old.har", capture(visit(), entry("https://a1b2.pixels.example/"))),
            *baseline,
            "--add-exceptions",
            "agreed",
        )
        rows = hosts(
            visit(),
            entry("https://c3d4.pixels.example/"),
            entry(f"https://e5f6.pixels.example/?e={EMAIL}"),
            options=baseline,
        )
        assert rows["c3d4.pixels.example"]["exception"]["holds"]
        assert rows["e5f6.pixels.example"]["exception"]["lapsed"] == ["new signs of: an email address"]

    def test_a_stored_baseline_still_holds(self, run, days):
        stored = Path(__file__).parent.parent / "stored" / "hosts-1.yaml"
        rows = run("check", days[0], "--baseline", stored, "--format", "json").objects
        lapsed = [way for row in rows[:3] for way in row["exception"]["lapsed"]]
        assert not any(way.startswith("new signs") for way in lapsed)

    def test_otherwise_accept_lets_no_silent_third_party_pass(self, hosts, write):
        rules = write("r.rules", 'import no-tracking\naccept if host is "ok.example"\notherwise accept')
        others = [entry(f"https://{host}/a.js") for host in ("new.example", "cdn.swift.example", "ok.example")]
        rows = hosts(visit(), *others, options=["--rules", rules])
        assert {host: row["verdict"] for host, row in rows.items()} == {
            **dict.fromkeys(["new.example", "cdn.swift.example"], "limit"),
            **dict.fromkeys(["news.example", "ok.example"], "accept"),
        }

    def test_a_site_that_only_passes_a_navigation_on_is_a_third_party(self, hosts):
        def hop(url, to, referer=None):
            return entry(url, "document", referer, status=302, answer={"Location": to})

        tracker, unlisted, own = "https://r.pixels.example/", "https://hop.example/", "https://go.news.example/"
        rows = hosts(visit(), hop(tracker, own, PAGE), hop(own, unlisted), hop(unlisted, PAGE), visit())
        assert {host: (row["verdict"], row["purpose"]) for host, row in rows.items()} == {
            "r.pixels.example": ("block", "something to block"),
            "hop.example": ("limit", None),
            **dict.fromkeys(["news.example", "go.news.example"], ("accept", None)),
        }
        assert hosts(hop(tracker, PAGE), visit())["r.pixels.example"]["verdict"] == "block"
        home = "https://pixels.example/"
        assert {row["verdict"] for row in hosts(visit(), hop(tracker, home, PAGE), visit(home)).values()} == {"accept"}

    def test_headers_are_searched(self, hosts):
        rows = hosts(
            visit(),
            entry("https://a.example/", headers={"X-User-Email": EMAIL, "X-Page": PAGE}),
            entry("https://b.example/", headers={"X-Em": "a1" * 32, "User-Agent": "bot (bot@crawl.example)"}),
        )
        assert received(rows["a.example"]) == {"email": (False, ["header"]), "page_address": (False, ["header"])}
        assert received(rows["b.example"]) == {"email_hash": (True, ["header"])}

    def test_a_wildcard_is_only_for_generated_labels_and_is_told(self, hosts, run, write, tmp_path):
        def entries(*labels):
            return [visit(), *(entry(f"https://{label}.cloud.example/") for label in labels)]

        baseline = ["--baseline", tmp_path / "baseline.yaml"]
        old = write("old.har", capture(*entries("s3", "a1b2c3")))
        run("check", old, *baseline, "--add-exceptions", "agreed")
        later = entries("s3", "evil2tracker", "9f8e7d")
        rows = hosts(*later, options=baseline)
        assert rows["s3.cloud.example"]["exception"]["reason"] == "agreed"
        assert rows["9f8e7d.cloud.example"]["exception"]["reason"] == "agreed (for any host *.cloud.example)"
        assert "exception" not in rows["evil2tracker.cloud.example"]
        said = run("diff", old, write("new.har", capture(*later))).stdout
        assert "evil2tracker.cloud.example: added" in said and "generated names: 9f8e7d.cloud.example" in said
        earlier = "{declaration: host *.cloud.example, reason: ok, verdict: limit, reviewed: []}"
        write("baseline.yaml", f"version: 2\nexceptions: [{earlier}]")
        assert hosts(*later, options=baseline)["s3.cloud.example"]["exception"]["holds"]

    def test_diff(self, run, days):
        assert run("diff", days[1], days[1]).exit_code == run("diff", days[1], days[0]).exit_code == 0
        result = run("diff", *days, "--format", "json")
        assert result.exit_code == 1
        assert [(row["name"], row["status"], row["new"], row["seen"]) for row in result.objects] == [
            ("sync.pixels.example", "added", "block", ["email_hash", "coordinates", "shared_id", "lasting_cookie"])
        ]

    def test_diff_of_names_that_change_and_of_lone_hosts(self, run, write, add_lists):
        add_lists()

        def diff(old, new):
            files = [write(f"{name}.har", capture(*map(entry, urls))) for name, urls in (("old", old), ("new", new))]
            return [(row["name"], row["status"]) for row in run("diff", *files, "--format", "json").objects]

        assert (
            diff(["https://a1b2.pixels.example/"], ["https://86753.pixels.example/", "https://c3d4.pixels.example/"])
            == []
        )
        assert diff(["https://a.example/"], ["https://b.example/"]) == [
            ("b.example", "added"),
            ("a.example", "removed"),
        ]


def everything_written(run, path, baseline, empty):
    results = [run("check", path, "--format", report) for report in REPORTS]
    results += [run("check", path, "--explain"), run("diff", empty, path), run("diff", empty, path, "--format", "json")]
    results.append(run("check", path, "--baseline", baseline, "--add-exceptions", "agreed"))
    return "\n".join([*(result.output for result in results), baseline.read_text() if baseline.exists() else ""])


def test_no_secret_is_written(run, write, tmp_path, add_lists):
    add_lists()
    names = [f"token.{quote(EMAIL)}.id", f"seen_{ID}", "plainsecretvalue9"]
    text = capture(
        visit(f"https://ada:hunter2pass@news.example/reset/plainsecretvalue9?mail={EMAIL}"),
        entry(f"https://{ID}.pixels.example/?id={ID}", sets=[f"{name}={ID}; Max-Age=999999" for name in names]),
        entry(
            f"https://{SHA256[:32]}.new.example/",
            headers={"Cookie": f"a={SHA256[:32]}", "Authorization": "Bearer hunter2pass"},
            sets=["hunter2pass; Max-Age=999999"],
        ),
        indent=1,
    )
    empty = write("empty.har", capture(visit()))
    damaged = text.replace("Bearer hunter2pass", 'Bearer" hunter2pass')
    for name, content in (("whole.har", text), ("damaged.json", damaged)):
        written = everything_written(run, write(name, content), tmp_path / f"{name}.yaml", empty)
        assert ("*.pixels.example" if content is text else "not valid JSON") in written
        assert not re.search(f"(?i)byron|{ID}|{SHA256[:32]}|hunter2|plainsecret", written)


def secrets_in(path):
    """Whole cookie values, the long runs in those and in queries, and email addresses. Read apart from our reader."""
    found, hosts = set(), set()
    for each in json.loads(gzip.decompress(path.read_bytes()))["log"]["entries"]:
        url = each["request"]["url"]
        hosts.add(url.partition("//")[2].partition("/")[0].lower())
        values = []
        for header in each["request"]["headers"] + each["response"]["headers"]:
            if header["name"].lower() == "cookie":
                values += [pair.partition("=")[2] for pair in header["value"].split(";")]
            elif header["name"].lower() == "set-cookie":
                values += [line.partition(";")[0].partition("=")[2] for line in header["value"].split("\n")]
        in_cookies = {run for value in values for run in [value, *re.findall(r"[A-Za-z0-9]{12,}", unquote(value))]}
        found |= {(value, True) for value in in_cookies}
        found |= {(run, False) for run in re.findall(r"[A-Za-z0-9]{16,}|[\w.]+@[\w.]+", unquote(url.partition("?")[2]))}
    names = " ".join(hosts)
    # A host's name has to be shown, and some hold the number of a build or an account.
    return {
        value
        for value, is_cookie in found
        if len(value) >= 10
        and re.search("[0-9@]", value)
        and (value.lower() not in names or (is_cookie and "." not in value))
    }


@pytest.fixture
def real_lists(run, corpus):
    names = ("easylist.txt.gz", "easyprivacy.txt.gz", "third-party-web-entities.json.gz", "open-cookie-database.csv.gz")
    assert run("sources", "add", *(corpus / "lists" / name for name in names)).exit_code == 0


def test_no_secret_of_the_real_captures_is_written(run, write, corpus, tmp_path, real_lists):
    """The JSON of all, which holds all that is known of a host; every other output, of one capture of each producer."""
    captures = sorted((corpus / "har").glob("*.har.gz"))
    written = run("check", *captures, "--format", "json", "--jobs", "1").output
    for name in ("ar-as.com", "us-bbc.com", "browsertime-cnet.com", "firefox-google.com", "wpt-amazon.com"):
        write(f"some/{name}.har.gz", (corpus / "har" / f"{name}.har.gz").read_bytes())
    written += everything_written(run, tmp_path / "some", tmp_path / "base.yaml", write("empty.har", capture(visit())))
    assert "doubleclick" in written
    secrets = {secret for path in captures for secret in secrets_in(path)}
    assert len(secrets) > 5000
    words = "\n".join(set(re.split(r'[\s"<>]+', written)))
    assert [secret for secret in secrets if secret in words] == []


def test_no_socket_is_opened_and_no_name_looked_up(days):
    script = """
import os, sys
from policyengine.cli import main

def refuse(event, arguments):
    if event.startswith(("socket.", "subprocess.")):
        os.write(2, event.encode())
        os._exit(99)

sys.addaudithook(refuse)
for arguments in (["check", sys.argv[2], "--format", "html"], ["diff", *sys.argv[1:]]):
    print("status", main(arguments, standalone_mode=False))
import socket
socket.socket()
"""
    result = subprocess.run([sys.executable, "-uc", script, *days], capture_output=True, text=True)
    assert result.stdout.count("status 1") == 2
    # The script's own last line shows that the guard works.
    assert (result.returncode, result.stderr) == (99, "socket.__new__")


def test_a_host_is_not_said_to_have_been_asked_anything(hosts):
    assert hosts(visit())["news.example"]["reason"].startswith("The proxy would let it pass")


def test_a_sign_that_was_seen_is_not_put_down_to_a_list(run, write, add_lists):
    add_lists()
    plain, setting = (entry("https://js.countwell.example/c.js", sets=it) for it in ([], [f"c={ID}; Max-Age=999999"]))
    bare, old, new = (write(f"{n}.har", capture(visit(), *it)) for n, it in enumerate([[], [plain], [setting]]))
    told = run("diff", old, new).stdout
    assert "new signs of" in told and "not seen" not in told
    assert "not seen" in " ".join(run("diff", bare, new).stdout.split())
