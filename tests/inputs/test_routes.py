"""A declaration gets the same rows whichever way it comes in, and what is no declaration is never an error."""

import base64
import gzip
import json
from random import Random

import pytest
import yaml

from policyengine.audit.discovery import items_in
from policyengine.audit.run import Audit
from policyengine.gateway.claims import declarations_in
from tests import generators
from tests.conftest import ROOT
from tests.declarations import HARMLESS, TRACKER, archive, entry, manifest, tar

EXAMPLES = [
    "app/Pods/AdBeacon/PrivacyInfo.xcprivacy",
    "stores/app_privacy_details.json",
    "stores/data_safety.csv",
    "tcf/profilo-storage.json",
    "tcf/vendors-2.json",
]
SELLS = {"data": ["medical", "name"], "purposes": ["advertising"], "recipients": ["data_brokers"]}


def crawl(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def our_format(random):
    key = random.choice(["statements", "statements", "Statements", "STATEMENTS", "statments", "statement"])
    fields = {"name": "Shop", key: random.choice([[SELLS], [{"data": []}], [SELLS, {"data": ["email"]}]])}
    value = random.choice([fields, [fields], [fields, fields]])
    if random.random() < 0.3:
        return json.dumps(value, indent=random.choice([None, 2, "\t"]))
    opening = random.choice(["", "---\n", "# What to expect: ads\n", "%YAML 1.1\n---\n", "# licence\n" * 7000])
    return opening + yaml.safe_dump(
        value, indent=random.choice([2, 4]), default_flow_style=random.choice([None, False])
    )


def compact(random):
    tokens = random.choice([str.upper, str.lower])("ALL TEL CON UNR PUB IND PHY HEA")
    forms = ["{}", 'CP="{}"', 'p3p: cp="{}"', 'policyref="/w3c/p3p.xml", CP="{}"', 'HTTP/1.1 200 OK\nP3P: CP="{}"']
    return random.choice([*forms, "Content-Security-Policy: " + "a " * 2000 + '\nP3P: CP="{}"']).format(tokens)


def example(random):
    text = (ROOT / "examples" / random.choice(EXAMPLES)).read_text("utf-8")
    if text.startswith(("{", "[")):
        return json.dumps(json.loads(text), indent=random.choice([None, 4]), sort_keys=random.random() < 0.5)
    return text if text.startswith("<") else text.replace(",", random.choice(",;\t"))


def empty_disclosure(random):
    return random.choice(['{"disclosures": []}', '{"disclosures": null, "domains": []}'])


def rows(engine, path):
    findings = Audit(engine).findings([(str(path), items_in(str(path)))])
    return [
        (it.outcome, it.explanation.cost, it.explanation.reason, [fault.code for fault in it.explanation.diagnostics])
        for it in findings
    ]


@pytest.mark.parametrize("seed", range(150))
def test_a_declaration_saved_in_any_ordinary_way_gets_the_same_rows_by_every_route(engine, write, seed):
    random = Random(seed)
    [kind] = random.choices([our_format, compact, example, generators.p3p_text, empty_disclosure], [6, 3, 6, 2, 1])
    text = random.choice(["", "", "\n\n"]) + kind(random) + random.choice(["", "\n", "\n\n"])
    text = text.replace("\n", random.choice(["\n", "\r\n", "\r"]))
    data = text.encode(random.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))
    name = "saved" + random.choice(["", ".txt", ".yaml", ".JSON", ".xml", ".csv", ".p3p", ".bak"])
    files = {f"deep/{name}": data, "README.md": b"# Read me\n"}
    records = crawl({random.choice(["declaration", "Declaration", "text"]): text})
    records = records.decode().encode(random.choice(["utf-8", "utf-8-sig", "utf-16"]))

    named = rows(engine, write(f"folder/deep/{name}", data))
    assert not {"unrecognised", "no-declaration", "syntax"} & {code for *_, codes in named for code in codes}
    routes = {
        "folder": write("folder/README.md", "# Read me\n").parent,
        "zip": write("a.zip", archive(files)),
        "tar": write("a.tar", tar(files, "w")),
        "tar.gz in a folder": write("tars/a.tar.gz", tar(files)).parent,
        "zip in a tgz": write("a.tgz", tar({"a.zip": archive(files)})),
        "gzipped": write(f"gzipped/{name}.gz", gzip.compress(data)),
        "gzipped in a folder": write(f"gzipped/{name}.gz", gzip.compress(data)).parent,
        "gzipped in a zip": write("gzipped.zip", archive({f"{name}.gz": gzip.compress(data)})),
        "crawl": write("a.jsonl", records),
        "crawl in a folder": write("crawls/a.ndjson", records).parent,
        "gzipped crawl in a zip": write("crawls.zip", archive({"a.jsonl.gz": gzip.compress(records)})),
    }
    assert {route: rows(engine, path) for route, path in routes.items()} == dict.fromkeys(routes, named)


@pytest.mark.parametrize("first", [b'{"url": "https://a.example/", "error": "timeout"}\n', b'{"url": \n', b"[]\n"])
def test_a_crawl_whose_first_record_failed_is_found(engine, write, first):
    path = write("app/crawl.jsonl", first + crawl({"Statements": [SELLS]}))
    assert [row[0] for row in rows(engine, path.parent)] == ["error", "block"]
    assert rows(engine, path.parent) == rows(engine, path)


def test_a_crawl_with_only_a_broken_record_is_an_error(engine, write):
    write("app/A.xcprivacy", HARMLESS)
    folder = write("app/crawl.jsonl", '{"declaration": "CP=').parent
    assert [row[0] for row in rows(engine, folder)] == ["accept", "error"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:2560],
        lambda data: data[:2560] + b"x" * 512 + data[3072:],
        lambda data: gzip.compress(data)[:-900],
    ],
    ids=["cut between files", "a bad header", "cut gzip"],
)
def test_a_damaged_tar_is_an_error_even_in_a_folder(engine, write, damage):
    noise = base64.b64encode(Random(0).randbytes(9000))
    whole = tar({"A.xcprivacy": HARMLESS.ljust(2048), "noise": noise, "B.xcprivacy": TRACKER}, "w")
    assert rows(engine, write("app/a.tar", damage(whole)).parent)[-1][3] == ["unreadable"]


def test_a_gzipped_declaration_that_is_cut_short_is_an_error_even_in_a_folder(engine, write):
    folder = write("app/A.xcprivacy.gz", gzip.compress(TRACKER)[:-20]).parent
    assert rows(engine, folder)[0][3] == ["bad-gzip"]


def test_a_gzipped_file_past_the_limit_is_an_error_only_if_it_is_a_declaration(engine, write):
    write("app/A.xcprivacy", HARMLESS)
    folder = write("app/access.log.gz", gzip.compress(b"GET /\n" * 2**22)).parent
    assert [row[0] for row in rows(engine, folder)] == ["accept"]
    write("app/B.xcprivacy.gz", gzip.compress(TRACKER.ljust(2**24 + 1)))
    assert rows(engine, folder)[-1][3] == ["too-large"]


def test_a_zip_that_is_cut_short_is_an_error_even_in_a_folder(engine, write):
    write("app/A.xcprivacy", HARMLESS)
    folder = write("app/sdk.zip", archive({"B.xcprivacy": TRACKER})[:-30]).parent
    assert [row[0] for row in rows(engine, folder)] == ["accept", "error"]


def test_a_tar_that_unpacks_past_the_limit_is_refused(engine, write, monkeypatch):
    monkeypatch.setattr("policyengine.inputs.archives.MAX_UNPACKED", 100_000)
    assert rows(engine, write("a.tgz", tar({"zeros": bytes(200_000)})))[-1][3] == ["too-large"]


def test_diff_and_the_gateway_find_what_check_finds(run, write):
    text = yaml.safe_dump([{"name": "V", "hosts": ["v.example"], "statements": [SELLS]}])
    old, new = (
        write("old/v.yaml", text).parent,
        write("new/v.yaml", "# expect: ads\r" + text.replace("\n", "\r")).parent,
    )
    assert "0 changed, 0 added, 0 removed" in run("diff", old, new).output
    assert [policy.hosts for policy in declarations_in([str(new)], [])] == [("v.example",)]


@pytest.mark.parametrize("padding", [0, 70_000])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n\r\n"])
def test_json_lines_saved_as_json_are_a_crawl_by_every_route(engine, write, padding, line_end):
    records = crawl({"page": " " * padding, "declaration": TRACKER.decode()}, {"statements": [SELLS]}).replace(
        b"\n", line_end
    )
    expected = rows(engine, write("a.jsonl", records))
    assert [row[0] for row in expected] == ["block", "block"]
    named = write("folder/crawl.json", records)
    for path in (named, named.parent, write("a.zip", archive({"crawl.json": records}))):
        assert rows(engine, path) == expected


def test_other_json_lines_saved_as_json_are_passed_over_unless_they_look_like_declarations(engine, write):
    write("app/A.xcprivacy", HARMLESS)
    folder = write("app/log.json", crawl({"level": "info"}, {"level": "debug"})).parent
    assert [row[0] for row in rows(engine, folder)] == ["accept"]
    write("app/storage.json", crawl({"disclosures": []}, {"disclosures": []}))
    assert [row[0] for row in rows(engine, folder)] == ["accept", "error"]


def test_neither_a_crawls_path_nor_an_id_changes_a_records_verdict(run, write, examples):
    linked = manifest(entry("EmailAddress")).decode()
    prose = (examples / "prose/larkspur-new.md").read_text()
    names = ["a", "a.example", "https://cash.app/PrivacyInfo.xcprivacy"]
    lines = "".join(json.dumps({"id": name, "declaration": text}) + "\n" for text in (linked, prose) for name in names)
    for crawl in ("my.app/crawl.jsonl", "crawl.jsonl"):
        rows = run("check", write(crawl, lines), "--rules", "children", "--format", "json").objects
        assert [(row["verdict"], row["decided_by"]) for row in rows] == [("block", "rule")] * 6
        assert rows[0]["name"] is None


@pytest.mark.parametrize("before", ["", '{"id": "cut", "declar\n'])
def test_a_piped_crawl_may_have_one_record_or_a_broken_first_one(run, before):
    record = json.dumps({"id": "a", "declaration": 'CP="NOI CUR OUR NOR NAV"'})
    rows = run("check", "-", "--format", "json", input=f"{before}{record}\n").objects
    assert [row["verdict"] for row in rows] == (["block", "accept"] if before else ["accept"])


def test_a_damaged_row_group_costs_only_its_own_records(run, tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    import pyarrow

    file = tmp_path / "crawl.parquet"
    cells = {"url": [b"https://a.example/"] * 6, "declaration": ['CP="NOI CUR OUR NOR NAV"'] * 6}
    parquet.write_table(pyarrow.table(cells), file, row_group_size=2)
    start = parquet.ParquetFile(file).metadata.row_group(1).column(0).dictionary_page_offset
    data = file.read_bytes()
    file.write_bytes(data[:start] + b"\xff" * 20 + data[start + 20 :])
    rows = run("check", file, "--format", "json").objects
    assert [row["verdict"] for row in rows] == ["accept", "accept", "block", "accept", "accept"]
    assert "records 3 to 4 are damaged" in rows[2]["reason"]
