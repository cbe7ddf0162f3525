import pytest

import privkit
from privkit import InputError, UsageError
from privkit.detection.engine import Engine

MAIL, LABEL = "ana@example.com", "<EMAIL_ADDRESS>"


def make(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def scrub(source, output, **options):
    return privkit.scrub_files(source, output, **{"policy": "contact", "workers": 1, **options})


@pytest.mark.parametrize("shard_size", [10, None])
def test_folder_is_mirrored(tmp_path, shard_size):
    files = {"a.txt": "@", "sub/b.CSV": "n,note\n1,@\n", "sub/deep/.c.jsonl": '"@"\n', "d.md": ""}
    make(tmp_path / "in", {name: text.replace("@", MAIL) for name, text in files.items()})
    make(tmp_path / "in", {".DS_Store": MAIL, ".git/config": MAIL})
    summary = scrub(tmp_path / "in", tmp_path / "out", shard_size=shard_size)
    assert contents(tmp_path / "out") == {n: text.replace("@", LABEL) for n, text in files.items()}
    assert summary.labels == {"EMAIL_ADDRESS": 3}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]


def test_globs_and_several_inputs(tmp_path):
    make(tmp_path, {"x/1.txt": MAIL, "x/s/2.txt": MAIL, "x/3.log": MAIL, "y/1.txt": MAIL})
    scrub(f"{tmp_path}/x/**/*.txt", tmp_path / "glob")
    assert contents(tmp_path / "glob") == {"1.txt": LABEL, "s/2.txt": LABEL}
    scrub([tmp_path / "x/s", tmp_path / "y", tmp_path / "x/3.log"], tmp_path / "several")
    assert contents(tmp_path / "several") == {"s/2.txt": LABEL, "y/1.txt": LABEL, "3.log": LABEL}
    with pytest.raises(InputError, match="same name"):
        scrub([tmp_path / "x/1.txt", tmp_path / "y/1.txt"], tmp_path / "clash")


def test_unknown_type_needs_a_decision(tmp_path):
    source = make(tmp_path / "in", {"a.txt": MAIL, "b.png": "raw", "LICENSE": "terms"})
    with pytest.raises(InputError, match="unknown file type"):
        scrub(source, tmp_path / "out", skip_files=["*.png"])
    scrub(source, tmp_path / "out", skip_files=["*.png"], keep_files=["LICENSE"])
    assert contents(tmp_path / "out") == {"a.txt": LABEL, "LICENSE": "terms"}


def test_input_format_is_for_the_files_whose_names_do_not_tell(tmp_path):
    source = make(tmp_path / "in", {"a.html": MAIL, "b.csv": "a,b,ssn\n1,2,219099999\n"})
    scrub(source, tmp_path / "out", input_format="text")
    assert contents(tmp_path / "out") == {"a.html": LABEL, "b.csv": "a,b,ssn\n1,2,<US_SSN>\n"}


def test_identifiers_in_names_give_way_to_labels(tmp_path):
    names = [f"{MAIL}/1.txt", f"{MAIL}/2.txt", "bo@example.com/1.txt", "EMAIL_ADDRESS_2/1.txt"]
    source = make(tmp_path / "in", {name: str(number) for number, name in enumerate(names)})
    summary = scrub(source, tmp_path / "out")
    assert contents(tmp_path / "out") == {
        "EMAIL_ADDRESS/1.txt": "0",
        "EMAIL_ADDRESS/2.txt": "1",
        "EMAIL_ADDRESS_3/1.txt": "2",
        "EMAIL_ADDRESS_2/1.txt": "3",
    }
    assert "example.com" not in repr(summary)
    scrub(source, tmp_path / "same", keep_names=True)
    assert set(contents(tmp_path / "same")) == set(names)


def test_person_in_a_name_goes_and_a_log_date_stays(tmp_path):
    names = ["Letter_to_Sarah_Mitchell.txt", "app-2024-01-31.log", "part-00001.txt"]
    scrub(make(tmp_path / "in", dict.fromkeys(names, "")), tmp_path / "out", policy="default")
    [renamed] = set(contents(tmp_path / "out")) - set(names[1:])
    assert "Sarah" not in renamed
    assert "Mitchell" not in renamed


def test_one_bad_file_leaves_no_output(tmp_path):
    source = make(tmp_path / "in", {"a.txt": MAIL, "b.jsonl": "{"})
    with pytest.raises(InputError, match=r"b\.jsonl"):
        scrub(source, tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_file_without_the_chosen_column_is_not_passed_through(tmp_path):
    files = {"a.jsonl": f'{{"note": "{MAIL}"}}', "b.jsonl": f'{{"text": "{MAIL}"}}'}
    with pytest.raises(InputError, match=r"b\.jsonl.*'note'"):
        scrub(make(tmp_path / "in", files), tmp_path / "out", columns=["note"])


def test_existing_files_are_replaced_only_with_force(tmp_path):
    source = make(tmp_path / "in", {"a.txt": MAIL})
    output = make(tmp_path / "out", {"a.txt": "old", "other.txt": "mine"})
    with pytest.raises(InputError, match="--force"):
        scrub(source, output)
    scrub(source, output, force=True)
    assert contents(output) == {"a.txt": LABEL, "other.txt": "mine"}


def test_input_is_never_replaced(tmp_path):
    source = make(tmp_path / "in", {"a.txt": MAIL})
    (tmp_path / "link.txt").symlink_to(source / "a.txt")
    for given, output in [
        (source, source),
        (source, source / "clean"),
        (source / "a.txt", source),
        (source / "a.txt", tmp_path / "link.txt"),
        (f"{source}/*.txt", source),
        (source, f"file://{source}"),
    ]:
        with pytest.raises(InputError, match="input"):
            scrub(given, output, force=True)
    assert contents(source) == {"a.txt": MAIL}


def test_output_cannot_name_another_format(tmp_path):
    source = make(tmp_path, {"a.csv": "a,b\n"}) / "a.csv"
    with pytest.raises(UsageError, match="parquet"):
        scrub(source, tmp_path / "a.parquet")


def test_tiny_files_are_detected_together_and_give_what_each_gives_alone(tmp_path, monkeypatch):
    contents = {
        "a.txt": "I spoke to Mr George Whitfield.",
        "b.txt": "see whitfield/notes",
        "c.json": '{"name": "Ana Okafor", "path": "x/okafor/y"}',
        "d.csv": "n,note\n1,Ask Mrs Ana Voss\n2,fine\n",
    }
    (tmp_path / "in").mkdir()
    for name, text in contents.items():
        (tmp_path / "in" / name).write_text(text)
        privkit.scrub_files(tmp_path / "in" / name, tmp_path / "alone" / name)
    calls, find = [], Engine.find
    monkeypatch.setattr(
        Engine, "find", lambda *given, **more: calls.append(given[1]) or find(*given, **more)
    )
    summary = privkit.scrub_files(tmp_path / "in", tmp_path / "out")
    [cells] = [cells for cells in calls if "hitfield" in str(cells) or "Voss" in str(cells)]
    assert "Okafor" in str(cells)
    assert [file.records for file in summary.files] == [1, 1, 1, 2]
    for name in contents:
        assert (tmp_path / "out" / name).read_text() == (tmp_path / "alone" / name).read_text()


def test_every_unknown_type_is_named_at_once_and_only_those_become_text(tmp_path):
    (tmp_path / "in").mkdir()
    logs = ["a.log.1", "a.log.2024-01-31", "a.log-20240131.gz"]
    for name in ["logo.png", "a.eml", "b.eml", "LICENSE", "a.csv", *logs]:
        (tmp_path / "in" / name).write_text("n,note\n1,x\n")
    with pytest.raises(InputError, match=r"are \*\.eml \(2\), LICENSE \(1\), \*\.png \(1\)\. "):
        privkit.scrub_files(tmp_path / "in", tmp_path / "out", policy="contact")
    report = privkit.scan(tmp_path / "in", policy="contact", input_format="text")
    assert [file.name for file in report.files if file.format != "text"] == ["a.csv"]
