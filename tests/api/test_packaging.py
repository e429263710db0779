import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[2]


def test_the_wheel_carries_its_data_and_runs(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    installed = tmp_path / "installed"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(installed)
    assert {path.name for path in installed.iterdir() if path.suffix != ".dist-info"} == {"npuviz", "simulator"}

    code = "import json, npuviz; run = npuviz.run('vector_add'); print(json.dumps([run.ok, run.table()['file'][0]]))"
    environment = os.environ | {"PYTHONPATH": str(installed)}
    ok, file = json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment))
    assert ok and Path(file) == installed / "simulator" / "_data" / "kernels" / "vector_add" / "vector_add.py"


def test_the_lock_file_meets_every_requirement_and_names_no_host():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    lock = (ROOT / "requirements.lock").read_text()
    pinned = dict(re.findall(r"^([\w.-]+)==(\S+)", lock, re.MULTILINE))
    for requirement in map(Requirement, project["project"]["dependencies"] + project["dependency-groups"]["dev"]):
        assert pinned[canonicalize_name(requirement.name)] in requirement.specifier
    assert "://" not in lock
