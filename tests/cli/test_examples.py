"""The manual's files are at hand without a clone. `.ci/test-package` tries the same from a wheel."""


def test_it_copies_files_that_can_be_checked(run, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("examples").exit_code == 0
    manifest = "trail/ios/Pods/AdBeacon/PrivacyInfo.xcprivacy"
    assert (tmp_path / "examples" / manifest).read_bytes() == (examples / manifest).read_bytes()
    assert run("check", "examples/p3p/sweepstake.xml").exit_code == 1


def test_it_leaves_a_folder_that_exists_alone(run, write, tmp_path):
    mine = write("mine/thermostat.yaml", "my edits")
    result = run("examples", tmp_path / "mine")
    assert result.exit_code == 2 and "name a new folder" in result.stderr
    assert list(mine.parent.iterdir()) == [mine] and mine.read_text() == "my edits"


def test_following_the_manual_without_them_says_how_to_get_them(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in ("check examples/p3p/bookshop.xml", "sdks examples/trail", "offers examples/offers/card.yaml"):
        assert "copy them here first: policyengine examples" in run(*command.split()).output
    assert "copy them" not in run("check", "mine/policy.xml").output
