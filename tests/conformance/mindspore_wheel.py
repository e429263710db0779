"""MindSpore's own operators (Apache-2.0), which are downloaded and never kept in this repository."""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from simulator.paths import cache_folder

_RELEASE = "mindspore==2.7.0"
_FOLDER = "mindspore/ops/_op_impl/_custom_op/"


def operators_folder() -> Path:
    """NPUVIZ_MINDSPORE names a folder in which the wheel is unpacked; else pip fetches it into the cache, once."""
    root = Path(os.environ.get("NPUVIZ_MINDSPORE") or cache_folder() / _RELEASE.replace("==", "-"))
    if not (root / _FOLDER).is_dir():
        with tempfile.TemporaryDirectory() as downloads:
            subprocess.run(
                [sys.executable, "-m", "pip", "download", _RELEASE, "--no-deps", "-d", downloads], check=True
            )
            with zipfile.ZipFile(next(Path(downloads).glob("*.whl"))) as wheel:
                wheel.extractall(root, [name for name in wheel.namelist() if name.startswith(_FOLDER)])
    return root / _FOLDER
