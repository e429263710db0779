"""From a target and the keywords of `npuviz.run` to a Job."""

import os
from pathlib import Path
from typing import Any

from npuviz.launch.bundled import bundled_folders
from npuviz.launch.launch_file import LAUNCH_FILE_NAME, read_launch_file
from npuviz.launch.options import CHECKS, check_keyword, locate
from npuviz.launch.source_kinds import SOURCE_KINDS, source_kind
from npuviz.model import saved_run
from simulator.errors import LoadError
from simulator.frontends.ascendc.project.folders import folder_keywords, with_kernel_keywords
from simulator.frontends.job import Job
from simulator.hints import did_you_mean

_SAVED_RUN_SECONDS = 3600.0
_KEYWORDS = [key for key in CHECKS if key not in ("source", "description")]


def resolve(target: str | os.PathLike[str], **given: Any) -> Job:
    """Keywords that are not None win over a launch file's; two dicts are merged by name."""
    try:
        path = _find(target)
    except (OSError, ValueError) as error:
        raise LoadError(f"cannot open it: {getattr(error, 'strerror', None) or error}", str(target)) from None
    named = tuple(key for key, value in given.items() if value is not None)
    if path.suffix.lower() == saved_run.SUFFIX:
        return saved_run_job(path, **{key: given[key] for key in named})
    source, keywords = path, {}
    if path.suffix.lower() == ".toml":
        launch = read_launch_file(path)
        source, keywords = launch.source, launch.keywords
        if source.suffix.lower() == saved_run.SUFFIX:
            return saved_run_job(source, **keywords | {key: given[key] for key in named})
    elif path.is_dir():
        keywords = folder_keywords(path, given.get("entry"))
        source = keywords.pop("source")
    kind = source_kind(source)

    for key, value in given.items():
        if key not in _KEYWORDS:
            raise LoadError(f"unknown keyword {key!r}{did_you_mean(key, _KEYWORDS)}")
        if value is not None:
            checked = check_keyword(key, value, Path.cwd())
            both_dicts = isinstance(checked, dict) and isinstance(keywords.get(key), dict)
            keywords[key] = keywords[key] | checked if both_dicts else checked

    if kind.language == "Ascend C":
        keywords = with_kernel_keywords(source, keywords)
    if keywords.get("case") is not None and keywords.get("args"):
        if (given.get("case") is not None and given.get("args") is not None) or not {"case", "args"} & {*named}:
            raise LoadError("a case brings its own arguments, so give either case or args", str(source))
        del keywords["args" if "case" in named else "case"]  # the launch file's

    title = path.parent.name if path.name == LAUNCH_FILE_NAME else path.stem
    job, plain = (
        Job(source, target=os.fspath(target), given=named, title=title, **{"workdir": source.parent, **keywords}),
        Job(source, source.parent),
    )
    for key in kind.unused_keywords:
        if getattr(job, key) != getattr(plain, key):
            raise LoadError(f"{key} is for Ascend C, and means nothing for a {kind.language} kernel", str(source))
    return job


def saved_run_job(path: Path, order: str | None = None, **others: Any) -> Job:
    if others:
        raise LoadError(f"a saved run opens as it was recorded, so it takes no {min(others)}", str(path))
    about = saved_run.about_of(head := saved_run.read_head(path))
    chosen = check_keyword("order", order or about.order, path.parent)
    return Job(path, path.parent, order=chosen, timeout=_SAVED_RUN_SECONDS, title=about.title, saved_head=head)


def _find(target: str | os.PathLike[str]) -> Path:
    """The source or launch file that a target stands for."""
    if not isinstance(target, str | os.PathLike) or not os.fspath(target):
        raise LoadError(f"a target is a bundled kernel's name or a path, not {target!r}")
    kernels = bundled_folders()
    path = kernels[target] if isinstance(target, str) and target in kernels else locate(target, Path.cwd())
    if path.is_dir():
        return path / LAUNCH_FILE_NAME if (path / LAUNCH_FILE_NAME).is_file() else path
    if not path.exists():
        neighbours = [file.name for file in path.parent.glob("*") if file.suffix in (*SOURCE_KINDS, ".toml")]
        hint = did_you_mean(path.name, [*neighbours, *kernels], otherwise="`npuviz list` shows the bundled kernels")
        raise LoadError(f"there is no such file or bundled kernel{hint}", os.fspath(target))
    if not path.is_file():
        raise LoadError("this is not an ordinary file", str(path))
    return path
