"""`privkit.share` and `privkit share`, with the check."""

import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import privkit
from privkit.sharing import UnsafeReleaseError


def small(rows=1000):
    rng = np.random.default_rng(0)
    x = rng.integers(0, 12, rows)
    return pd.DataFrame({"x": x, "y": np.where(x + rng.normal(0, 2, rows) > 6, "high", "low")})


def test_a_release_passes_and_has_the_inputs_shape(loans, loans_release):
    rows, report = loans_release.data, loans_release.report
    assert report.verdict == "pass"
    assert report.smallest_prototype >= report.k == 20
    assert report.check.utility.loss < 0.05
    assert rows.shape == loans.shape
    assert rows.dtypes.equals(loans.dtypes)
    assert (rows["applied"] < rows["decided"]).all()
    assert set(zip(rows["city"], rows["country"], strict=True)) < set(
        zip(loans["city"], loans["country"], strict=True)
    )


def test_identifiers_are_replaced_and_the_report_holds_no_value(loans, loans_release):
    assert set(loans_release.report.identifiers) == {"loan_id", "name", "email"}
    for name in ("loan_id", "name", "email"):
        assert loans_release.data[name].is_unique
        assert not loans_release.data[name].isin(loans[name]).any()
    said = json.dumps(loans_release.report.to_dict(), ensure_ascii=False, allow_nan=False)
    assert "Tromsø" in set(loans["city"]) - set(loans_release.data["city"])
    assert "Tromsø" not in said
    assert "@" not in said


def test_rows_are_shuffled_and_fresh_unless_seeded():
    table = small().sort_values("x").set_axis([f"person {row}" for row in range(1000)])
    first, again, fresh = (privkit.share(table[["x"]], seed=seed).data for seed in (1, 1, None))
    assert first.equals(again)
    assert not first.equals(fresh)
    assert first.index.equals(pd.RangeIndex(1000))
    assert abs(first["x"].autocorr()) < 0.15


def test_the_command_writes_in_the_inputs_spelling(cli, tmp_path):
    table = small().assign(x=lambda rows: rows["x"].map("{},50".format))
    table.to_csv(source := tmp_path / "in.csv", sep=";", index=False)
    output, report, page = (tmp_path / name for name in ("out.csv", "report.json", "report.html"))
    options = "--target", "Y", "--rows", 300, "--report", report, "--report", page
    result = cli("share", source, "-o", output, *options)
    assert "Pass: rehearsals" in page.read_text()
    assert result.exit_code == 0
    assert "Check: pass" in result.stderr
    rows = pd.read_csv(output, sep=";")
    assert len(rows) == json.loads(report.read_text())["rows"] == 300
    assert set(rows["x"]) <= set(table["x"])
    assert "--force" in cli("share", source, "-o", output).stderr
    assert "never replaced" in cli("share", source, "-o", source, "--force").stderr


def test_a_seed_file_repeats_a_run(cli, tmp_path):
    cli("keygen", seed := tmp_path / "seed")
    table = small().assign(z=0).to_csv(index=False)
    command = "share", "--seed-file", seed, "--drop-column", "z", "-q"
    first, again = cli(*command, stdin=table), cli(*command, stdin=table)
    assert first.stdout.startswith("x,y\n")
    assert (first.stdout, first.stderr) == (again.stdout, "")
    seed.write_text("\n")
    assert "is empty" in cli(*command, stdin=table).stderr


def test_the_page_shows_column_names_as_text(loans_release):
    report = replace(loans_release.report, notes=("Left out: '<script>'.",))
    assert "&lt;script&gt;" in report.to_html()
    assert "<script>" not in report.to_html()


def test_a_failed_check_doubles_k_twice_and_gives_nothing():
    # Classes of five cannot grow into larger prototypes, whatever k becomes.
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(1000, 6))).assign(y=np.arange(1000) % 200)
    with pytest.raises(UnsafeReleaseError) as refusal:
        privkit.share(table, target="y", task="classification", k=5, seed=0)
    assert (refusal.value.report.k, refusal.value.report.verdict) == (20, "fail")


def test_lace_fails_the_check_and_is_written_only_at_the_callers_risk(
    cli, loans, seed_file, tmp_path
):
    loans[["age", "income", "amount", "job", "defaulted"]].to_csv(tmp_path / "in.csv", index=False)
    command = "share", tmp_path / "in.csv", "--target", "defaulted", "--method", "lace"
    command += "--seed-file", seed_file
    refused = cli(*command, "-o", tmp_path / "out.csv")
    assert refused.exit_code == 3
    assert not (tmp_path / "out.csv").exists()
    accepted = cli(*command, "--accept-risk", "--sensitive", "income")
    assert "Check: fail" in accepted.stderr
    assert "IPR of 'income'" in accepted.stderr
    assert len(pd.read_csv(io.StringIO(accepted.stdout))) == pytest.approx(0.4 * len(loans), abs=2)


def test_repeated_people_need_a_unit():
    table = small().assign(customer_id=np.arange(1000) % 400)
    with pytest.raises(privkit.UsageError, match=r"--unit.*--one-row-per-person"):
        privkit.share(table)
    with pytest.raises(privkit.UsageError, match="'customer_id' repeat"):
        privkit.share(table, drop_columns="customer_id")
    release = privkit.share(table, unit="customer_id", seed=0)
    assert not release.data["customer_id"].isin(table["customer_id"]).any()
    with pytest.raises(privkit.InputError, match="there are 30 people"):
        privkit.share(table.assign(customer_id=table["customer_id"] % 30), unit="customer_id")


def test_free_text_is_left_out_or_scrubbed():
    table = small()
    table["note"] = [
        f"Rated {y}, so write to u{n}@real.org about it" for n, y in table["y"].items()
    ]
    table["aside"] = table["note"]
    release = privkit.share(table, target="y", keep_text="note", rows=100, seed=0)
    assert list(release.data) == ["x", "y", "note"]
    assert not release.data["note"].str.contains("real.org").any()
    assert (release.data["note"].str.extract(r"Rated (\w+)")[0] == release.data["y"]).all()
    assert "Left out as free text: 'aside'" in str(release.report)
    assert "only that protection" in str(release.report)


def test_a_small_class_is_an_error_with_a_way_on():
    table = small()
    table.loc[7:13, "y"] = "secret"
    with pytest.raises(privkit.InputError, match=r"row 8.*--drop-small-classes.*--k 7") as error:
        privkit.share(table, target="y")
    assert "secret" not in str(error.value)
    rows = privkit.share(table, target="y", drop_small_classes=True, seed=0).data
    assert (len(rows), set(rows["y"])) == (993, {"high", "low"})


def test_zoned_times_durations_and_python_dates_come_back_as_given():
    days = pd.to_timedelta(np.random.default_rng(0).integers(0, 9, 1000), "D")
    moments = pd.Timestamp("2024-03-27") + days
    table = pd.DataFrame(
        {"at": moments.tz_localize("Europe/Paris"), "for": days, "on": moments.date}
    )
    rows = privkit.share(table, seed=0).data
    assert rows.dtypes.equals(table.dtypes)
    assert (rows["at"].dt.date == rows["on"]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 1}, "--k"),
        ({"rows": 0}, "--rows"),
        ({"rows": 5, "prototypes_only": True}, "not both"),
        ({"accept_risk": True}, "lace only"),
        ({"method": "lace"}, "--target"),
        ({"target": "z"}, "no column 'z'"),
        ({"target": "y", "unit": "y"}, "two parts"),
        ({"target": "y", "task": "regression"}, "numbers or dates"),
        ({"keep_text": "x"}, "holds none"),
        ({"target": "y", "drop_columns": "y"}, "both use and drop"),
        ({"into": "memory://pool.csv"}, "local table"),
        ({"budget": "b"}, "--epsilon"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(privkit.UsageError, match=message):
        privkit.share(small(), **options)
