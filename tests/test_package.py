"""What holds for the package as a whole."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import privkit

# A subpackage may import only those in later rows.
LAYERS = [
    {"service"},
    {"sharing"},
    {"auditing", "evaluation"},
    {"batch"},
    {"scrubbing", "stats"},
    {"detection", "formats"},
    {"errors", "long_text", "suggestions"},
]
HEAVY = {"numpy", "pandas", "pyarrow", "spacy", "sklearn", "onnxruntime", "opendp", "rich"}


def in_new_process(program):
    return subprocess.check_output([sys.executable, "-c", program], text=True)


def test_imports_run_one_way():
    depth = {name: index for index, layer in enumerate(LAYERS) for name in layer}
    root = Path(privkit.__file__).parent
    for path in root.glob("*/**/*.py"):
        own = path.relative_to(root).parts[0]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("privkit."):
                other = node.module.split(".")[1]
                assert other == own or depth[other] > depth[own], f"{path.name} imports {other}"


@pytest.mark.parametrize("name", privkit.__all__)
def test_each_public_name_is_there_and_described(name):
    assert getattr(privkit, name).__doc__


def test_help_loads_nothing_heavy():
    output = in_new_process(
        "import sys, privkit; from privkit_cli.main import main;"
        "main(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    assert "scrub" in output
    loaded = set(output.splitlines()[-1].split())
    assert HEAVY.isdisjoint(loaded)
    assert {name for name in loaded if name.startswith("privkit.")} == {"privkit.errors"}


def test_scrubbing_opens_no_socket():
    output = in_new_process(
        "import sys, privkit; sys.addaudithook(lambda e, _: e.startswith('socket.') and print(e));"
        "print(privkit.scrub('Mail Ana Voss at ana@example.co.uk or see www.example.org/ana'))"
    )
    assert output == "Mail <PERSON> at <EMAIL_ADDRESS> or see <URL>\n"
