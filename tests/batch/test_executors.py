import io
import os
import signal

import psutil
import pyarrow.json
import pyarrow.parquet as pq
import pytest
from distributed import Client, LocalCluster

import privkit
from privkit import InputError, PrivkitError

OPTIONS = {"policy": "contact", "shard_size": 1000}


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_pool_gives_what_one_process_gives_even_with_a_random_key(dataset, tmp_path):
    path, _ = dataset
    scrubber = privkit.Scrubber("contact", operator="fake")
    reports = []
    for workers, size in ((1, None), (2, 1000)):
        options = {"workers": workers, "shard_size": size, "progress": reports.append}
        privkit.scrub_files(path, tmp_path / f"{workers}.jsonl", scrubber=scrubber, **options)
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()
    assert (reports[-1].done, reports[-1].records) == (path.stat().st_size, 400)


def test_lost_local_worker_stops_the_run_and_the_next_carries_on(dataset, tmp_path):
    path, expected = dataset
    earlier = set(psutil.Process().children())

    def kill_workers(progress):
        for child in set(psutil.Process().children()) - earlier if progress.records else ():
            earlier.add(child)
            if "LokyProcess" in " ".join(child.cmdline()):
                child.kill()

    with pytest.raises(PrivkitError, match="a worker died"):
        privkit.scrub_files(path, tmp_path / "o.jsonl", **OPTIONS, workers=2, progress=kill_workers)
    privkit.scrub_files(path, tmp_path / "o.jsonl", **OPTIONS, workers=1)
    assert (tmp_path / "o.jsonl").read_bytes() == expected


def test_cluster_by_address(client, cli, dataset, tmp_path):
    path, expected = dataset
    options = ["--policy", "contact", "--shard-size", 1000, "--scheduler", client.scheduler.address]
    assert cli("scrub", path, "-o", tmp_path / "out.jsonl", *options).exit_code == 0
    assert (tmp_path / "out.jsonl").read_bytes() == expected


def test_cluster_workers_share_one_row_group(client, dataset, tmp_path):
    path, expected = dataset
    pq.write_table(pyarrow.json.read_json(path), tmp_path / "a.parquet")
    privkit.scrub_files(tmp_path / "a.parquet", tmp_path / "b.parquet", **OPTIONS, scheduler=client)
    assert pq.read_table(tmp_path / "b.parquet") == pyarrow.json.read_json(io.BytesIO(expected))


def test_cluster_reports_a_bad_record_and_logs_no_value(client, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"a": 1}\n' * 300 + "ana@example.com\n")
    with pytest.raises(InputError, match="line 301"):
        privkit.scrub_files(tmp_path / "a.jsonl", tmp_path / "b.jsonl", **OPTIONS, scheduler=client)
    assert "example.com" not in str(client.get_worker_logs())


def test_cluster_survives_a_killed_worker(client, dataset, tmp_path):
    path, expected = dataset
    victims = list(client.run(os.getpid).values())[:1]

    def kill_one(progress):
        if progress.records and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    privkit.scrub_files(
        path, tmp_path / "out.jsonl", **OPTIONS, scheduler=client, progress=kill_one
    )
    assert not victims
    assert (tmp_path / "out.jsonl").read_bytes() == expected
