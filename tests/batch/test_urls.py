import io
import os

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from moto.server import ThreadedMotoServer

import privkit
from privkit import InputError
from privkit.formats import open_table

OPTIONS = {"policy": "contact", "workers": 1, "shard_size": 8000}


@pytest.fixture(scope="module")
def s3():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "no_proxy": "127.0.0.1",
        }.items():
            patch.setenv(name, value)
        system = fsspec.filesystem("s3", use_listings_cache=False)
        system.mkdir("bucket")
        yield system
    server.stop()


def test_folder_from_store_to_store(s3, dataset):
    path, expected = dataset
    parquet = io.BytesIO()
    pq.write_table(
        pa.table({"note": ["ana@example.com"] * 600}),
        parquet,
        compression="none",
        use_dictionary=False,
    )
    s3.pipe({"bucket/in/a.jsonl": path.read_bytes(), "bucket/in/x/b.parquet": parquet.getvalue()})

    privkit.scrub_files("s3://bucket/in", "s3://bucket/out", **OPTIONS)

    assert s3.cat("bucket/out/a.jsonl") == expected
    notes = open_table("s3://bucket/out/x/b.parquet").read()["note"]
    assert notes.to_pylist() == ["<EMAIL_ADDRESS>"] * 600
    assert len(s3.find("bucket")) == 4
    assert privkit.scan("s3://bucket/in/*.jsonl", **OPTIONS).labels == {"EMAIL_ADDRESS": 400}
    with pytest.raises(InputError, match="exists"):
        privkit.scrub_files("s3://bucket/in", "s3://bucket/out", **OPTIONS)


def test_small_files_from_store_to_store(s3):
    s3.pipe({f"bucket/few/{n}.txt": b"%d: ana@example.com" % n for n in range(3)})
    privkit.scrub_files("s3://bucket/few", "s3://bucket/clean", **OPTIONS)
    assert s3.cat("bucket/clean", recursive=True, on_error="omit") == {
        f"bucket/clean/{n}.txt": b"%d: <EMAIL_ADDRESS>" % n for n in range(3)
    }


def test_resume_in_a_store(s3, dataset):
    path, expected = dataset

    def stop(progress):
        if progress.records:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        privkit.scrub_files(path, "s3://bucket/resumed.jsonl", **OPTIONS, progress=stop)
    assert not s3.exists("bucket/resumed.jsonl")
    assert (
        "carried on" in privkit.scrub_files(path, "s3://bucket/resumed.jsonl", **OPTIONS).notes[0]
    )
    assert s3.cat("bucket/resumed.jsonl") == expected


def test_missing_object_or_bucket_is_one_line(s3, cli, dataset):
    for arguments in (["s3://bucket/none.csv"], [dataset[0], "-o", "s3://no-bucket/a.jsonl"]):
        result = cli("scrub", *arguments, "--policy", "contact")
        assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
        assert "s3://" in result.stderr
