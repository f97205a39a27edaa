"""The `sources` command. Every address here is on loopback."""

import gzip
import json
import shutil
import sys
import time
from pathlib import Path

import pytest

from policyengine.gateway import Gateway, Request, Settings, list_store, sources
from policyengine.profile import Profile
from tests.formats.test_lists import ADGUARD
from tests.gateway.sites import Page

STORED = Path(__file__).parents[1] / "stored"
FILTERS = "! Title: Mine\n||pixels.example^\n"


@pytest.fixture
def vendors(origin, examples):
    site = origin({"/profilo/storage.json": (examples / "tcf/profilo-storage.json").read_text()})
    listed = json.loads((examples / "tcf/vendors-1.json").read_text())
    listed["vendors"] = {key: listed["vendors"][key] for key in "12"}
    for vendor, name in zip(listed["vendors"].values(), ("countwell", "profilo"), strict=True):
        vendor["deviceStorageDisclosureUrl"] = f"{site.url}/{name}/storage.json"
    site.pages["/list.json"] = json.dumps(listed)
    return site


def test_sources_keep_the_last_good_copy(run, vendors):
    def update():
        return run("sources", "update", "--from", vendors.url + "/list.json", "--format", "json")

    assert "Nothing is fetched" in run("sources", "list").stdout
    counts = {"vendors": 2, "disclosures": 1, "domains": 2}
    assert update().objects[0].items() >= (counts | {"failed": 1}).items()
    vendors.pages["/profilo/storage.json"] = '{"error": "moved"}'
    assert update().objects[0].items() >= (counts | {"failed": 2}).items()
    for broken in (Page("", 500), '{"vendors": {}}', "<html>"):
        vendors.pages["/list.json"] = broken
        assert update().exit_code == 2
    assert run("sources", "list", "--format", "json").objects[0].items() >= counts.items()
    assert Gateway(Settings("strict")).known(Request.to("x.profilo.example", party="third")).verdict == "block"


def test_sources_ask_a_server_one_thing_at_a_time(run, vendors):
    spans = []

    def slowly(handler):
        start = time.monotonic()
        time.sleep(0.1)
        spans.append((start, time.monotonic()))
        return [b"{}"]

    vendors.pages.update({f"/{name}/storage.json": Page(slowly) for name in ("countwell", "profilo")})
    run("sources", "update", "--from", vendors.url + "/list.json")
    assert spans[0][1] <= spans[1][0]


@pytest.mark.parametrize("name", ["tcf-1.json", "tcf-2.json"])
def test_a_stored_copy_of_each_version_opens(run, name):
    sources.copy_path().parent.mkdir(parents=True)
    shutil.copy(STORED / name, sources.copy_path())
    assert [(it.name, it.hosts) for it in sources.stored().claims()] == [("Profilo", ("*.profilo.example",))]
    sources.copy_path().write_text('{"version": 3}')
    assert "upgrade" in run("sources", "list").stderr


def names(run):
    return [it["name"] for it in run("sources", "list", "--format", "json").objects]


def test_the_vendors_are_fetched_compressed_and_only_when_they_may_have_changed(run, vendors):
    def update():
        return run("sources", "update", "--from", vendors.url + "/list.json", "--format", "json").objects[0]

    pages, disclosure = vendors.pages, "/profilo/storage.json"
    zipped = ("Content-Encoding", "gzip"), ("ETag", '"one"'), ("Cache-Control", "max-age=60"), ("Age", "60")
    pages["/list.json"] = Page(gzip.compress(pages["/list.json"].encode()), headers=zipped)
    pages[disclosure] = Page(pages[disclosure], headers=(("Cache-Control", "public, max-age=600"),))
    assert update()["disclosures"] == 1
    assert vendors.headers_at("/list.json")["Accept-Encoding"] == "gzip"
    pages["/list.json"] = Page("", 304, (("Cache-Control", "max-age=600"),))
    assert update()["disclosures"] == update()["disclosures"] == 1
    assert vendors.headers_at("/list.json")["If-None-Match"] == '"one"'
    assert [vendors.paths.count(path) for path in ("/list.json", disclosure, "/countwell/storage.json")] == [2, 1, 3]


def test_a_list_from_a_url_is_renewed_and_keeps_its_last_good_copy(run, origin):
    site = origin({"/mine.gz": Page(gzip.compress(FILTERS.encode()), headers=(("ETag", '"one"'),))})

    def update(page):
        site.pages["/mine.gz"] = page
        return run("sources", "update", "mine").exit_code, len(list_store.stored("mine").read().filters)

    assert "1 filter." in run("sources", "add", site.url + "/mine.gz").stdout
    assert update(Page("", 304)) == (0, 1)
    assert site.headers_at("/mine.gz")["If-None-Match"] == '"one"'
    assert update(FILTERS + "||more.example^") == (0, 2)
    for broken in (Page("", 500), Page("", 304), "<html>Sign in to this network</html>", "! Title: Mine"):
        assert update(broken) == (2, 2)


def test_update_fetches_the_lists_that_may_be_used_and_not_those_that_were_removed(run, vendors, monkeypatch):
    monkeypatch.setattr(sources, "VENDOR_LIST", vendors.url + "/list.json")
    for name, entry in list_store.PUBLIC.items():
        assert entry["default"] == ("NC" not in entry["licence"])
        monkeypatch.setitem(entry, "address", f"{vendors.url}/{name}")
        vendors.pages[f"/{name}"] = FILTERS
    vendors.pages["/easylist"] = Page("", 503)
    run("sources", "remove", "easyprivacy")
    result = run("sources", "update")
    assert (result.exit_code, "/easylist" in result.stderr) == (2, True)
    assert names(run) == ["tcf", "third-party-web", "adguard-companiesdb", "open-cookie-database", "brave-query-filter"]
    assert not {"/duckduckgo", "/easyprivacy"} & set(vendors.paths)
    assert "NC" in run("sources", "add", "duckduckgo", "easyprivacy").stdout
    assert {"duckduckgo", "easyprivacy"} <= set(names(run))


def test_without_the_extra_update_says_so_and_fetches_the_rest(run, vendors, examples, monkeypatch):
    monkeypatch.setitem(sys.modules, "adblock", None)
    monkeypatch.setattr(sources, "VENDOR_LIST", vendors.url + "/list.json")
    for name, entry in list_store.PUBLIC.items():
        monkeypatch.setitem(entry, "address", f"{vendors.url}/{name}")
        vendors.pages[f"/{name}"] = FILTERS
    vendors.pages["/third-party-web"] = (examples / "lists/entities.json").read_text()
    result = run("sources", "update")
    assert (result.exit_code, "`lists` extra" in result.stderr, names(run)) == (0, True, ["tcf", "third-party-web"])
    assert Gateway().known(Request.to("pixels.example")).verdict == "block"


def test_a_gateway_fetches_its_lists_when_it_is_asked_to(origin, gateway_with, examples, monkeypatch):
    site = origin({"/third-party-web": (examples / "lists/entities.json").read_text()})
    for name, entry in list_store.PUBLIC.items():
        monkeypatch.setitem(entry, "address", f"{site.url}/{name}")
    gateway = gateway_with("import balanced")
    assert (bool(gateway.lists), site.paths) == (False, [])
    assert len(gateway.update_lists()) == len(list_store.defaults()) - 1
    assert gateway.owner_of("a.pixels.example") == "Pixels, Inc."
    assert gateway.known(Request.to("a.pixels.example")).verdict == "block"


def test_lists_of_one_title_are_kept_apart(run, write, examples):
    first, second = write("a.txt", FILTERS), write("b.txt", FILTERS)
    run("sources", "add", first, second, first)
    assert names(run) == ["mine", "mine-2"]
    assert run("sources", "remove", first).exit_code == 0
    assert names(run) == ["mine-2"]
    assert run("sources", "remove", "../tcf").exit_code == run("sources", "update", "nothing").exit_code == 2
    assert "--declarations" in run("sources", "add", examples / "p3p/bookshop.xml").stderr


def test_a_stored_list_of_version_1_opens_and_a_damaged_one_can_be_removed(run):
    list_store.folder().mkdir(parents=True)
    shutil.copy(STORED / "list-1.json", list_store.folder() / "mine.json")
    assert list_store.load().on(Request.to("pixels.example")).list == "Mine"
    (list_store.folder() / "mine.json").write_text("{")
    assert "sources remove mine" in run("sources", "list").stderr
    run("sources", "remove", "mine")
    assert not list_store.load()


def exported(run, *options):
    return [line for line in run("sources", "export", *options).stdout.splitlines() if line[0] not in "#!"]


def test_export_does_not_block_what_may_be_a_site_on_a_directorys_word(run, add_lists):
    add_lists(ADGUARD, '[{"name": "A", "category": "ad", "domains": ["www.jobs.example", "ads.jobs.example"]}]')
    assert len(exported(run)) == 3
    add_lists("||other.example^")
    assert exported(run) == ["0.0.0.0 ads.jobs.example", "0.0.0.0 other.example"]


def test_export_has_only_the_hosts_that_are_blocked_whole(run, add_lists, write):
    add_lists()
    trackers = ["countwell-static.example", "countwell.example", "pixels.example"]
    assert exported(run) == [f"0.0.0.0 {host}" for host in trackers]
    assert exported(run, "--rules", "strict") == exported(run)
    Profile().set_choice("tv.example", "block")
    Profile().set_choice("ok.pixels.example", "accept")
    rules = 'accept if url in ["https://countwell.example/opt-out*"]\nblock if url in ["https://front.example/"]\n'
    rules += 'block if host in ["*.speaker.example", "speaker.example"]'
    assert exported(run, "--format", "adblock", "--rules", write("my.rules", rules)) == [
        *(f"||{host}.example^" for host in ("countwell-static", "pixels", "speaker", "tv")),
        "@@||ok.pixels.example^",
    ]
    assert exported(run, "--tolerance", 1000) == ["0.0.0.0 tv.example"]
    Profile().set_choice("tv.example", "accept", site="news.example")
    assert exported(run, "--tolerance", 1000) == []


def test_a_list_in_the_format_of_a_public_one_does_not_stand_in_its_way(run, write, origin, examples, monkeypatch):
    sample = examples / "lists/entities.json"
    site = origin({"/real.json": sample.read_text()})
    monkeypatch.setitem(list_store.PUBLIC["third-party-web"], "address", f"{site.url}/real.json")
    run("sources", "add", sample, write("third-party-web.json", sample.read_text()))
    assert names(run) == ["entities", "third-party-web-2"]
    run("sources", "update", "third-party-web")
    assert (site.paths, names(run)[0]) == (["/real.json"], "third-party-web")


def test_a_copy_that_gives_a_public_lists_title_keeps_its_name(run, write):
    run("sources", "add", write("copy.txt", "! Title: EasyList\n||pixels.example^"))
    assert names(run) == ["easylist"]


def test_a_few_entries_do_not_silence_the_warning(run, examples):
    run("sources", "add", examples / "lists/entities.json")
    for command in (["check", examples / "captures/friday.har"], ["sources", "export"]):
        said = " ".join(run(*command).output.split())
        assert "tracker lists have only 6 entries" in said and "sources update" in said
