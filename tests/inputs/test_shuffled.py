"""A file whose words are shuffled is read, or is refused with a message. No command ends in a traceback."""

import re
from random import Random

import pytest

from tests.conftest import ROOT
from tests.formats import test_lists as lists

ROUNDS = 25
JUNK = ["", "null", "[]", "{}", "true", "-1", "1e999", "nan", '""', '"*"', '"\\ud800"', "[[1]]", '{"a": 1}']
TRAIL, CAPTURE = ROOT / "examples/trail", ROOT / "examples/captures/monday.har"
ADD = ["sources", "add"]
CRAWL = (
    '{"url": "https://a.example/", "id": 7, "declaration": "CP=\\"NOI ADM\\""}\n{"statements": [{"data": ["email"]}]}\n'
)
EXPO = """{"expo": {"name": "A", "ios": {"privacyManifests": {"NSPrivacyTracking": true, "NSPrivacyTrackingDomains": ["a.example"],
"NSPrivacyCollectedDataTypes": [{"NSPrivacyCollectedDataType": "NSPrivacyCollectedDataTypeName",
"NSPrivacyCollectedDataTypePurposes": ["NSPrivacyCollectedDataTypePurposeAnalytics"]}]}}}}"""


def sample(path):
    return (ROOT / path).read_text("utf-8")


# Each file's name, its text, and the commands that it is given to.
FILES = {
    "filters.txt": (sample("examples/lists/filters.txt"), [ADD]),
    "hosts.txt": ("# Title: Mine\n127.0.0.1 localhost\n0.0.0.0 a.example b.example # ads\n*.c.example\n", [ADD]),
    "entities.json": (sample("examples/lists/entities.json"), [ADD]),
    "adguard.json": (lists.ADGUARD, [ADD]),
    "duckduckgo.json": (lists.DUCKDUCKGO, [ADD]),
    "cookies.csv": (lists.COOKIES, [ADD]),
    "parameters.json": (lists.PARAMETERS, [ADD]),
    "site.har": (sample(CAPTURE), [["check"]]),
    "crawl.jsonl": (CRAWL, [["check"]]),
    "app.json": (EXPO, [["check"], ["label", "check", TRAIL, "--label"]]),
    "label.json": (
        sample("examples/stores/app_privacy_details.json"),
        [["check"], ["label", "check", TRAIL, "--label"]],
    ),
    "form.csv": (sample("examples/stores/data_safety.csv"), [["check"], ["label", "check", TRAIL, "--label"]]),
    "baseline.yaml": (sample("tests/stored/baseline-4.yaml"), [["check", ROOT / "examples/app", "--baseline"]]),
    "hosts.yaml": (sample("tests/stored/hosts-1.yaml"), [["check", CAPTURE, "--baseline"]]),
    "waivers.yaml": (sample("tests/stored/waivers-1.yaml"), [["label", "check", TRAIL, "--baseline"]]),
    "sdks.yaml": (sample("tests/stored/sdk-table-1.yaml"), [["check", TRAIL, "--sdk-table"]]),
    "shop.yaml": (
        sample("examples/offers/shop.yaml"),
        [["negotiate", ROOT / "examples/offers/card.yaml", "--rounds", "2", "--site"]],
    ),
}


def shuffled(text, chance):
    """Most changes keep the punctuation, so that they get past the syntax."""
    words = re.findall(r'"[^"\n]*"|\[[^][{}]*\]|\{[^][{}]*\}|[\w.-]+|.', text, re.DOTALL)
    values = [place for place, word in enumerate(words) if len(word) > 1 or word.isalnum()]
    for _ in range(chance.randint(1, 3)):
        place = chance.choice(values) if chance.random() < 0.9 else chance.randrange(len(words))
        words[place] = chance.choice(JUNK) if chance.random() < 0.6 else words[chance.choice(values)]
    return "".join(words)


@pytest.mark.parametrize("name", FILES)
def test_shuffled_words_never_crash_a_command(run, write, name):
    text, commands = FILES[name]
    chance, read = Random(name), 0
    for _ in range(ROUNDS):
        file = write(name, shuffled(text, chance))
        for command in commands:
            result = run(*command, file)
            assert result.exit_code != 2 or "error" in result.output.lower(), file.read_text()
            read += result.exit_code != 2
        if commands == [ADD] and result.exit_code == 0:
            assert run("check", CAPTURE).exit_code != 2, file.read_text()
    assert read
