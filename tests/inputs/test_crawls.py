import gzip
import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from random import Random

import pyarrow
import pytest
from pyarrow import parquet

from tests import generators

LATIN = '<?xml version="1.0" encoding="ISO-8859-1"?>\n<POLICY name="café"><STATEMENT><NON-IDENTIFIABLE/></STATEMENT></POLICY>'


def lines(*records):
    return "".join((record if isinstance(record, str) else json.dumps(record)) + "\n" for record in records)


def outcomes(result):
    return [
        (found["verdict"] if found["decided_by"] != "error" else found["diagnostics"][0]["code"])
        for found in result.objects
    ]


def test_one_bad_record_costs_one_row(run, write):
    crawl = write(
        "crawl.jsonl",
        lines(
            {"id": "first", "declaration": LATIN},
            '{"declaration": ',
            "",
            {"declaration": "<POLICY>"},
            [1, 2],
            {"url": "https://a.example/"},
            {"url": "http://", "declaration": LATIN},
            '{"declaration": "' + "x" * 17_000_000 + '"}',
            {"url": "https://bad.example/", "declaration": LATIN},
            {
                "name": "inline",
                "url": "https://a.example/",
                "statements": [{"data": ["phone"], "purposes": ["telemarketing"]}],
            },
        ),
    )
    result = run("check", crawl, "--rules", write("r.rules", 'limit if host is "bad.example"'), "--format", "json")
    assert outcomes(result) == [
        "accept",
        "syntax",
        "syntax",
        "bad-record",
        "bad-record",
        "bad-url",
        "too-large",
        "limit",
        "block",
    ]
    assert (result.objects[0]["source"], result.objects[0]["name"], result.exit_code) == (f"{crawl}:1 first", "café", 2)
    assert result.objects[1]["diagnostics"][0]["line"] == 2


@pytest.fixture
def documents():
    random = Random(0)
    return [generators.p3p_text(random) for _ in range(40)] + ["not a policy"]


def test_a_folder_json_lines_and_parquet_give_the_same(run, write, tmp_path, documents):
    files = [write(f"files/{number:02}.xml", text) for number, text in enumerate(documents)]
    text = lines(*({"declaration": each} for each in documents))
    write("parts/other.jsonl", lines({"text": "unrelated"}))
    parquet.write_table(
        pyarrow.table({"declaration": [each.encode() for each in documents]}), tmp_path / "parts/0.parquet"
    )
    results = [
        [found | {"source": None} for found in run("check", *inputs, "--format", "json").objects]
        for inputs in (
            files,
            [write("a.jsonl", text)],
            [write("a.jsonl.gz", gzip.compress(text.encode()))],
            [tmp_path / "parts"],
        )
    ]
    assert len(results[0]) == len(documents)
    assert all(result == results[0] for result in results)


def test_broken_text_in_parquet_costs_one_row(run, tmp_path):
    cells = pyarrow.array([LATIN.encode(), LATIN.encode("latin-1"), LATIN.encode()]).view(pyarrow.string())
    parquet.write_table(pyarrow.table({"declaration": cells}), tmp_path / "a.parquet")
    assert outcomes(run("check", tmp_path / "a.parquet", "--format", "json")) == ["accept", "bad-record", "accept"]


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl.gz"])
def test_a_damaged_crawl_is_an_error(run, write, name):
    assert outcomes(run("check", write(name, "PAR1 nonsense"), "--format", "json")) == ["unreadable"]


def test_spark_gives_the_same(write, documents, examples):
    if not os.environ.get("CI") and not (find_spec("pyspark") and shutil.which("java")):
        pytest.skip("needs pyspark and Java")
    crawl = write("a.jsonl", lines(*({"declaration": each} for each in documents), "{"))
    command = [sys.executable, "-m", "policyengine", "check", crawl, examples / "app", "--format", "json"]
    here, on_spark = (
        subprocess.run(command + options, capture_output=True, text=True) for options in ([], ["--spark", "local[2]"])
    )
    assert (on_spark.stdout, on_spark.returncode) == (here.stdout, 2)
    assert len(here.stdout.splitlines()) == len(documents) + 7


def test_a_second_declaration_in_a_record_gets_its_own_row(run, write):
    selling = "statements: [{data: [password], purposes: [company_revenue], recipients: [data_brokers]}]"
    record = {"declaration": 'CP="NOI ADM OUR STP NAV"', "text": "Welcome to our shop", "policy": selling}
    rows = run("check", write("crawl.jsonl", json.dumps(record)), "--format", "json").objects
    assert [(row["source"].rpartition("/")[2], row["verdict"]) for row in rows] == [
        ("crawl.jsonl:1", "accept"),
        ("crawl.jsonl:1 policy", "block"),
    ]


def test_one_json_list_is_told_from_json_lines(run, write):
    result = run("check", write("a.jsonl", json.dumps([{"statements": []}] * 2, indent=1)), "--format", "json")
    [[fault]] = [row["diagnostics"] for row in result.objects]
    assert "not JSON Lines" in fault["message"]
