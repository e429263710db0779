"""The options that every command with a target shares, and their translation to the keywords of `npuviz.run`."""

import inspect
import re
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from npuviz.launch.launch_file import parse_argument
from simulator.chip_files import chip_names

_KERNEL, _DATA, _MACHINE, _CPP = "The kernel", "Data", "The simulated chip", "Ascend C"


def _option(panel: str, flag: str, metavar: str | None, help_text: str) -> Any:
    return typer.Option(*flag.split(), metavar=metavar, help=help_text, rich_help_panel=panel, show_default=False)


WORD_FLAG = "--word"
_Texts = list[str] | None


def _keywords(
    entry: Annotated[str | None, _option(_KERNEL, "--entry", "NAME", "The function to call.")] = None,
    args: Annotated[
        _Texts, _option(_KERNEL, "--arg", "VALUE", "Its next argument: 'float16[8,2048]', a Python literal, or text.")
    ] = None,
    words: Annotated[_Texts, typer.Option(WORD_FLAG, hidden=True)] = None,
    kwargs: Annotated[_Texts, _option(_KERNEL, "--kwarg", "NAME=VALUE", "A keyword argument, read alike.")] = None,
    workdir: Annotated[str | None, _option(_KERNEL, "--workdir", "DIR", "Where it runs: the source's folder.")] = None,
    max_steps: Annotated[int | None, _option(_KERNEL, "--max-steps", "N", "Instruction limit: 50 million.")] = None,
    timeout: Annotated[float | None, _option(_KERNEL, "--timeout", "SECONDS", "Time limit: 300.")] = None,
    inputs: Annotated[
        _Texts, _option(_DATA, "--in", "NAME=FILE", "An input: .npy, .npz, .bin; zeros, ones, ramp, normal, smooth.")
    ] = None,
    expected: Annotated[_Texts, _option(_DATA, "--expect", "NAME=FILE", "What an output should be.")] = None,
    reference: Annotated[
        str | None, _option(_DATA, "--reference", "FILE:NAME", "A NumPy function from the inputs to the outputs.")
    ] = None,
    seed: Annotated[int | None, _option(_DATA, "--seed", "N", "For made-up inputs and unwritten memory: 0.")] = None,
    rtol: Annotated[float | None, _option(_DATA, "--rtol", "X", "Relative tolerance: by dtype.")] = None,
    atol: Annotated[float | None, _option(_DATA, "--atol", "X", "Absolute tolerance: by dtype.")] = None,
    max_mismatch: Annotated[
        float | None, _option(_DATA, "--max-mismatch", "SHARE", "The share of elements that may miss: 0.")
    ] = None,
    alias: Annotated[_Texts, _option(_DATA, "--alias", "OUT=IN", "Put an output at an input's address.")] = None,
    chip: Annotated[
        str | None, _option(_MACHINE, "--chip", "CHIP", f"{', '.join(chip_names())}, or a chip file.")
    ] = None,
    order: Annotated[str | None, _option(_MACHINE, "--order", "ORDER", "program, or hardware as on a chip.")] = None,
    case: Annotated[
        str | None, _option(_CPP, "--case", "NAME", "A test case that the operator brings: the smallest.")
    ] = None,
    blocks: Annotated[int | None, _option(_CPP, "--blocks", "N", "How many blocks to launch.")] = None,
    sources: Annotated[_Texts, _option(_CPP, "--sources", "FILE", "Another source file.")] = None,
    include_dirs: Annotated[_Texts, _option(_CPP, "-I --include-dirs", "DIR", "A folder of headers.")] = None,
    defines: Annotated[_Texts, _option(_CPP, "-D --defines", "NAME=VALUE", "A macro.")] = None,
    auto_sync: Annotated[
        bool | None, _option(_CPP, "--auto-sync/--no-auto-sync", None, "The sync that the compiler adds.")
    ] = None,
) -> dict[str, Any]:
    keywords = dict(locals()) | {
        "args": [*map(parse_argument, args or ()), *(words or ())] or None,
        "words": None,
        "kwargs": _by_name("--kwarg", kwargs, parse_argument),
        "inputs": _by_name("--in", inputs, _number_or_text),
        "expected": _by_name("--expect", expected, str),
        "alias": _by_name("--alias", alias, str),
        "defines": _by_name("-D", [text if "=" in text else f"{text}=1" for text in defines or ()], str),
    }
    return {key: value for key, value in keywords.items() if value is not None}


def with_program_words(words: list[str]) -> list[str]:
    """Those after `TARGET --` are the program's command line, and stay text."""
    if "--" not in words[1:]:
        return words
    end = words.index("--", 1)
    return [*words[:end], *(part for word in words[end + 1 :] for part in (WORD_FLAG, word))]


def _by_name(flag: str, pairs: _Texts, read: Callable[[str], Any]) -> dict[str, Any] | None:
    values = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise typer.BadParameter(f"write NAME=VALUE, not {pair!r}", param_hint=flag)
        if name in values:
            raise typer.BadParameter(f"{name!r} is given twice", param_hint=flag)
        values[name] = read(value)
    return values or None


def _number_or_text(text: str) -> Any:
    """A scalar input is given as a number."""
    value = parse_argument(text)
    return value if isinstance(value, int | float) else text


def parse_cores(text: str | None) -> list[int | str] | None:
    """Indices, ranges of them and names, as in `0,2-3,vector1`."""
    if text is None:
        return None
    cores: list[int | str] = []
    for part in text.replace(",", " ").split():
        span = re.fullmatch(r"(\d{1,4})(?:-(\d{1,4}))?", part)
        cores += range(int(span[1]), int(span[2] or span[1]) + 1) if span else [part]
    return cores


def parse_cycles(text: str | None) -> tuple[int | None, int | None] | None:
    """`FIRST:LAST`, where either may be left out, and may be written as npuviz prints it: 12,000."""
    if text is None:
        return None
    span = re.fullmatch(r"(\d{0,18})[:-](\d{0,18})", re.sub(r"[\s,_]", "", text))
    if not span:
        raise typer.BadParameter(f"write FIRST:LAST, as in 1000:5000, not {text!r}", param_hint="--cycles")
    return int(span[1]) if span[1] else None, int(span[2]) if span[2] else None


def with_run_options(command: Callable[..., int]) -> Callable[..., int]:
    """Replaces a command's `keywords` parameter by the shared options, from which it is then filled."""
    shared = inspect.signature(_keywords).parameters
    own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "keywords"]

    @wraps(command)
    def with_options(**values: Any) -> int:
        return command(keywords=_keywords(**{name: values.pop(name) for name in shared}), **values)

    parameters = [*own, *shared.values()]
    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_options
