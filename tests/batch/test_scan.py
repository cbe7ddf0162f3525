import json

import pytest

import privkit

CONTACT = ("--policy", "contact")


@pytest.fixture
def folder(tmp_path):
    rows = "".join(f"{n},user{n}@example.com,ask bo@example.com\n" for n in range(20))
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "people.csv").write_text("n,reach,note\n" + rows)
    (tmp_path / "data" / "ana@example.com.txt").write_text("Nothing here.")
    return tmp_path / "data"


def test_counts_by_file_and_column_with_no_values(cli, folder):
    result = cli("scan", folder, *CONTACT, "--format", "json")
    found = {
        (file["name"], column["name"]): column["labels"]
        for file in json.loads(result.stdout)["files"]
        for column in file["columns"]
        if column["labels"]
    }
    assert found == {
        ("EMAIL_ADDRESS.txt", "(file name)"): {"EMAIL_ADDRESS": 1},
        ("people.csv", "reach"): {"EMAIL_ADDRESS": 20},
        ("people.csv", "note"): {"EMAIL_ADDRESS": 20},
    }
    table = cli("scan", folder, *CONTACT)
    assert (table.exit_code, "EMAIL_ADDRESS 20" in table.stdout) == (0, True)
    assert "example.com" not in table.output + result.output


@pytest.mark.parametrize("shard_size", [50, None])
def test_sample(folder, shard_size):
    report = privkit.scan(folder / "people.csv", policy="contact", sample=7, shard_size=shard_size)
    assert (report.files[0].records, report.labels) == (7, {"EMAIL_ADDRESS": 14})


def test_check(cli, folder, tmp_path):
    assert cli("scan", folder, *CONTACT, "--check").exit_code == 3
    cli("scrub", folder, "-o", tmp_path / "clean", *CONTACT)
    assert cli("scan", tmp_path / "clean", *CONTACT, "--check").exit_code == 0
    assert cli("scan", tmp_path / "clean", "--check", "--sample").exit_code == 2


def test_check_does_not_vouch_for_what_it_did_not_read(cli, tmp_path):
    (tmp_path / "scan.pdf").write_text("")
    result = cli("scan", tmp_path, *CONTACT, "--check")
    assert (result.exit_code, "scan.pdf" in result.stdout) == (3, True)
    (tmp_path / "a.jsonl").write_text("1\n{\n")
    options = (*CONTACT, "--check", "--skip-file", "*.pdf")
    assert cli("scan", tmp_path, *options, "--on-error", "skip").exit_code == 3
    assert cli("scan", tmp_path, *options, "--skip-file", "a.jsonl").exit_code == 1


def test_suggested_policy_catches_what_detection_misses(cli, folder, tmp_path):
    cli("scan", folder, *CONTACT, "--suggest-policy", tmp_path / "policy.yaml")
    options = ("--policy", tmp_path / "policy.yaml", "--input-format", "csv")
    result = cli("scrub", *options, stdin="n,reach,note\n1,anavoss,fine\n")
    assert result.stdout == "n,reach,note\n1,<EMAIL_ADDRESS>,fine\n"


def test_policy_needs_no_key_or_subject_and_its_own_rules_are_suggested_again(cli, tmp_path):
    (tmp_path / "a.csv").write_text("n,note\n1,ana@example.com on Bluebird\n")
    (tmp_path / "p.yaml").write_text(
        "extends: contact\noperator: hash\noperators: {DATE_TIME: shift}\ndeny: {ID: [Bluebird]}\n"
    )
    options = ["--policy", tmp_path / "p.yaml", "--suggest-policy", tmp_path / "s.yaml"]
    assert cli("scan", tmp_path / "a.csv", *options, "-o", tmp_path / "r.json").exit_code == 0
    assert json.loads((tmp_path / "r.json").read_text())["labels"] == {"EMAIL_ADDRESS": 1, "ID": 1}
    assert privkit.scan(tmp_path / "a.csv", policy=tmp_path / "s.yaml").labels["ID"] == 1
