"""Damage is never read as a smaller, harmless input."""

import pytest

from policyengine import Document, Engine, InputError


def test_a_key_given_twice_in_json_is_an_error_at_its_second_use():
    text = '[{"a": 1, "note": "\\"a\\": {"},\n {"a": 1, "b": {"a": 2},\n  "a": 3}]'
    with pytest.raises(InputError, match="'a' is given twice") as refusal:
        _ = Document(text.encode()).json
    assert refusal.value.diagnostics[0].line == 3


def test_a_repeat_that_loses_nothing_is_no_error():
    assert Document(b'{"a": [1], "a": [1]}').json == {"a": [1]}


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "[]",
        lambda text: "",
        lambda text: text[: len(text) // 2],
        lambda text: text.partition("\n")[0] + "\n[]",
        lambda text: text.replace("block", "limit"),
    ],
)
def test_a_damaged_start_up_cache_is_made_again(tmp_path, monkeypatch, damage):
    monkeypatch.setattr("policyengine.support.kept.user_cache_path", lambda name: tmp_path)
    behaviours = [rule.behaviour for rule in Engine.load("balanced").ruleset.rules]
    [kept] = tmp_path.glob("rules-*")
    sound = kept.read_text()
    kept.write_text(damage(sound))
    assert [rule.behaviour for rule in Engine.load("balanced").ruleset.rules] == behaviours
    assert kept.read_text() == sound
