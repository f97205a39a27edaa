from dataclasses import replace
from random import Random

from policyengine.consequences import grounding
from policyengine.consequences.catalogue import Catalogue
from policyengine.consequences.derivation import Derivation


def test_the_kept_program_gives_the_answers_of_one_grounded_anew(monkeypatch, tmp_path):
    monkeypatch.setattr("policyengine.support.kept.user_cache_path", lambda name: tmp_path)
    catalogue = Catalogue.load()
    anew, first = Derivation(replace(catalogue, sources=("mine.actions",))), Derivation(catalogue)
    assert len(list(tmp_path.glob("ground-*"))) == 1
    monkeypatch.delattr(grounding, "ground")
    later = Derivation(catalogue)

    random, places = Random(0), range(len(anew.inputs.position))
    for size in range(0, len(places), 3):
        inputs = sum(1 << place for place in random.sample(places, size))
        assert anew.satisfied(inputs) == first.satisfied(inputs) == later.satisfied(inputs)
        assert anew.inferred(inputs) == later.inferred(inputs)


def test_a_catalogue_of_the_users_own_is_not_kept(monkeypatch, tmp_path):
    monkeypatch.setattr("policyengine.support.kept.user_cache_path", lambda name: tmp_path)
    (tmp_path / "mine.actions").write_text("import default.\n0.5::prank :- email.\n")
    Derivation(Catalogue.load(tmp_path / "mine.actions"))
    assert not list(tmp_path.glob("ground-*"))
