import json

import pytest

from privkit.formats import open_table


@pytest.fixture
def stats(cli, tmp_path):
    path = tmp_path / "sales.csv"
    shops = ["=cmd()", "a, b", "\x1b[2J$x_$"]
    rows = [f'{row // 2},"{shops[row % 3]}",{row % 10},2024-01-0{row % 2 + 1}' for row in range(60)]
    path.write_text("\n".join(["customer,shop,amount,day", *rows]) + "\n")
    assert cli("budget", "create", "shop", "--epsilon", "1e7").exit_code == 0

    def run(*options, epsilon="1e6"):
        cost = ["--epsilon", epsilon] if epsilon else []
        return cli("stats", path, "--budget", "shop", "--unit", "customer", *cost, *options)

    return run


def state(cli):
    return json.loads(cli("budget", "show", "shop", "--format", "json").stdout)


def test_an_answer_is_printed_charged_and_kept(cli, stats):
    options = ["--count", "--sum", "amount", "--by", "shop", "--keys", '"a, b",none']
    options += ["--bounds", "0,9", "--max-rows", "2", "--where", "day > '2024-01-01'"]
    answer = json.loads(stats(*options, "--format", "json").stdout)
    assert [round(row["value"]) for row in answer["rows"]] == [10, 0, 50, 0]
    assert state(cli)["history"][0]["answer"] == answer
    assert state(cli)["remaining"]["epsilon"] == 9e6
    assert "sum of amount  a, b" in cli("budget", "show", "shop").stdout
    assert "epsilon 9000000" in cli("budget", "list").stdout


def test_keys_stay_text_in_a_terminal_a_spreadsheet_and_a_plot(stats, tmp_path):
    plot = tmp_path / "plot.svg"
    table = stats("--people", "--by", "shop", "--plot", plot)
    assert "\\x1b[2J" in table.stdout
    assert "withheld" in table.stderr
    assert "$x_$" in plot.read_text()
    assert "\n'=cmd()," in stats("--most-common", "shop", "--format", "csv").stdout


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_a_monthly_table_is_saved(stats, tmp_path, name):
    options = ["--by", "day", "--period", "month", "--keys", "2023-12..2024-01", "--count"]
    result = stats(*options, "--missing", "-", "-o", tmp_path / name, "-q")
    assert (result.exit_code, result.output) == (0, "")
    saved = open_table(tmp_path / name).read()
    assert saved["day"].to_pylist() == ["2023-12", "2024-01"]
    assert list(map(float, saved["value"].to_pylist())) == [0, 60]
    assert "--force" in stats(*options, "-o", tmp_path / name).stderr


def test_quantiles_and_histograms(stats):
    quantiles = stats("--quantiles", "amount=0.25,0.75", "--bounds", "amount=0,10").stdout
    assert [float(line.split()[4]) for line in quantiles.splitlines()[1:]] == [2, 7]
    assert "0 to 5         30" in stats("--histogram", "amount", "--bins", "0,5,10").stdout


def test_a_spent_budget_is_status_3_and_prints_no_answer(stats):
    result = stats("--count", epsilon="1.1e7")
    assert (result.exit_code, result.stdout) == (3, "")


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ([], 2),
        (["--sum", "shop"], 1),
        (["--sum", "price"], 1),
        (["--count", "--keys", "a"], 2),
        (["--mean", "amount", "--bounds", "low,high"], 2),
        (["--count", "--one-row-per-person"], 2),
        (["--count", "--plot", "plot.bmp"], 2),
        (["--count", "--plot", "/dev/null/plot.png"], 1),
        (["--count", "-o", "/dev/null/answer.csv"], 1),
        (["--count", "-o", "answer.doc"], 2),
        (["--count", "-o", "answer.csv", "--format", "json"], 2),
        (["--count", "--max-rows", "2", "--preview"], 0),
    ],
)
def test_mistakes_and_previews_cost_nothing(cli, stats, options, status):
    assert stats(*options).exit_code == status
    assert state(cli)["queries"] == 0


def test_an_error_in_place_of_an_epsilon(cli, stats):
    result = stats("--people", "--error", "30", "--format", "json", epsilon=None)
    (row,) = json.loads(result.stdout)["rows"]
    assert row["high"] - row["value"] == 30
    assert 0.09 < state(cli)["spent"]["epsilon"] < 0.1
