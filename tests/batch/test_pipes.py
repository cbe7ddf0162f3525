import gzip
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "privkit_cli", "scrub", "-q", "--policy=contact", "--workers=1"]


@pytest.mark.parametrize("option", ["--lines", "--input-format=jsonl"])
def test_slow_pipe_is_answered_line_by_line(option):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*COMMAND, option], **pipes) as process:
        for start in ("é", "b"):
            process.stdin.write(f'"{start} ana@exam'.encode())
            process.stdin.write(b'ple.com"\n')
            assert process.stdout.readline().decode() == f'"{start} <EMAIL_ADDRESS>"\n'
        assert process.communicate(b'"end"')[0] == b'"end"'
    assert process.returncode == 0


def test_compressed_pipe_is_read_whole():
    packed = gzip.compress(b"ana@example.com\n" * 3)
    output = subprocess.check_output([*COMMAND, "--lines"], input=packed)
    assert output == b"<EMAIL_ADDRESS>\n" * 3
