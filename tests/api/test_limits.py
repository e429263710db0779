"""What is too large is refused, with its size, by a process that has too little memory to try it."""

import sys

import numpy as np
import pytest

from tests.api.conftest import ARG_OPTIONS, command

resource = pytest.importorskip("resource")
CAP_BYTES = 3 << 29


def capped(*words):
    return command("run", *words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES)))


@pytest.fixture
def large_files(operator, folder):
    """They are holes, and take no disk."""
    with (folder / "large.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f2", "fortran_order": False, "shape": (1 << 31,)})
    for name in ("large.npy", "large.bin", "large.py"):
        with (folder / name).open("ab") as file:
            file.truncate(1 << 32)
    (folder / "many.toml").write_text('like = "910"\ncores = 1000000')


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize(
    ("words", "causes"),
    [
        (["op.py", "--arg", "float16[100000,100000]"], ["16 GiB"]),
        (["add_pipeline", *["--arg", "float16[65536,49152]"] * 3, "--arg", "1"], ["18 GiB", "16 GiB"]),
        (["op.py", *ARG_OPTIONS, "--in", "x=large.npy"], ["2,147,483,648 elements", "has 256"]),
        (["op.py", *ARG_OPTIONS, "--expect", "y=large.bin"], ["4,294,967,296 bytes", "takes 512"]),
        (["large.py"], ["64 MiB"]),
        (["op.py", "--chip", "many.toml"], ["1000000", "256"]),
        (["add_pipeline", "--blocks", "1000000"], ["1000000", "65,535"]),
    ],
)
def test_too_large(large_files, words, causes):
    result = capped(*words)
    assert result.returncode == 2 and all(cause in result.stderr for cause in causes), result.stderr


def test_too_many_steps():
    result = capped("vector_add", "--max-steps", "10")
    assert result.returncode == 1 and "limit" in result.stdout and "10 instructions" in result.stdout
