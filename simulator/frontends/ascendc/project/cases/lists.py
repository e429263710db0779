"""Case lists in JSON under tests/st: ATK's, in the order of an aclnn call, and msopst's, in the definition's."""

import ast
import json
import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from simulator.frontends.ascendc.build.graph_types import DTYPE_NUMBERS
from simulator.frontends.ascendc.project.cases.model import (
    GRAPH_NAMES,
    Argument,
    Case,
    Limits,
    Material,
    Operand,
    Order,
    Script,
    Spread,
    Tensors,
    Unreadable,
    dtype_name,
    spread_of,
    stated_case,
)
from simulator.text import read_text

_LEFT_OUT = (None, "null", ["null"], "default", ["default"])
_NOT_PASSED = "non_param"  # the type of a setting that only the executor sees
_THRESHOLDS = {"float16": "fp16_error", "bfloat16": "bf16_error", "float32": "fp32_error"}


def listed_cases(file: Path, _: Path) -> Iterator[Callable[[], Case]]:
    executors = tuple(sorted(file.parent.glob("*.py")))
    for position, stated in enumerate(json.loads(read_text(file))):
        if "input_desc" in stated:
            types = [each.get("type") for each in stated["input_desc"]]
            count = max((len(each) for each in types if isinstance(each, list)), default=1)
            name = stated.get("case_name") or f"{file.stem}-{position}"
            for column in range(count):
                yield partial(_msopst_case, f"{name}-{column}" if count > 1 else name, file, stated, column)
        elif "inputs" in stated and not stated.get("expected_error_msg"):
            label = file.stem.removeprefix("atk_").removeprefix("all_")
            yield partial(_atk_case, f"{label}-{stated.get('id', position)}", file, stated, executors)


def _atk_case(name: str, file: Path, stated: dict[str, Any], executors: tuple[Path, ...]) -> Case:
    arguments: list[Argument] = []
    hidden, types, tuples = {}, {}, []
    for each in stated["inputs"]:
        first = each[0] if isinstance(each, list) else each
        is_tensor = "tensor" in first["type"]
        read = _atk_tensor if is_tensor else _atk_value
        value = [read(member) for member in each] if isinstance(each, list) else read(each)
        if first["dtype"] == _NOT_PASSED:
            hidden[first["name"]] = value
            continue
        if first["dtype"] == "torch_dtype" and isinstance(value, str):
            types[first["name"]], value = dtype_name(value), DTYPE_NUMBERS[GRAPH_NAMES[dtype_name(value)]]
        tuples += [len(arguments)] * first["type"].endswith("tuple")
        arguments.append(Argument(first["name"] or "", None if value == [None] else value, is_tensor))
    settings = {"case": stated, "hidden": hidden, "types": types, "tuples": tuples}
    is_callable = executors or stated.get("api_type", "function") == "function"
    material = Material(
        Order.CALL,
        arguments,
        function=stated.get("aclnn_name") or "",
        script=Script("atk", executors, settings) if is_callable else None,
        limits=_atk_limits(stated.get("standard")),
    )
    return stated_case(name, file, material)


def _atk_tensor(stated: dict[str, Any]) -> Tensors:
    values = stated.get("range_values")
    if stated.get("shape") is None or values in ("null", ["null"]):
        return None
    if isinstance(values, dict):
        mean, deviation = spread_of(values["mean"]), spread_of(values["std"])
        spread = mean and deviation and Spread(mean.low, mean.high, (deviation.low, deviation.high))
    else:
        is_pair_as_text = isinstance(values, str) and "," in values
        spread = None if values in _LEFT_OUT else spread_of(ast.literal_eval(values) if is_pair_as_text else values)
    return Operand(dtype_name(stated["dtype"]), tuple(stated["shape"]), spread=spread)


def _atk_value(stated: dict[str, Any]) -> Any:
    """Of a range or a choice, always the same one."""
    value, dtype = stated.get("range_values"), stated["dtype"]
    if value in _LEFT_OUT:
        return None
    if isinstance(value, dict) or "complex" in dtype:
        raise Unreadable(value)
    if isinstance(value, list):
        is_range = len(value) == 2 and all(type(bound) in (int, float) for bound in value) and "bool" not in dtype
        value = random.Random(str(stated)).uniform(*value) if is_range and value[0] != value[1] else value[0]
    if "bool" in dtype:
        return bool(value)
    if "int" in dtype:
        return round(value)
    return float(value) if dtype.startswith(("fp", "bf", "float", "double")) else value


def _atk_limits(standard: Any) -> dict[int | str, Limits]:
    """A threshold bounds the error relative to the larger of the expected value and 1."""
    accuracy = standard.get("acc") if isinstance(standard, dict) else None
    stated = next(iter(accuracy.values()), None) if isinstance(accuracy, dict) else None
    limits: dict[int | str, Limits] = {}
    for dtype, key in _THRESHOLDS.items():
        if isinstance(stated, dict) and stated.get(key):
            base, _, power = str(stated[key]).partition("**")
            threshold = float(base) ** float(power or 1)
            limits[dtype] = Limits(threshold, threshold)
    return limits


def _msopst_case(name: str, file: Path, stated: dict[str, Any], column: int) -> Case:
    def tensors(side: str) -> list[Argument]:
        return [Argument(each.get("name", ""), _msopst_tensor(each, column)) for each in stated[side]]

    source, _, function = stated.get("calc_expect_func_file", "").partition(":")
    script = file.parent / Path(source).name
    attributes = {each["name"]: each["value"] for each in stated.get("attr", ())}
    inputs, results = tensors("input_desc"), tensors("output_desc")
    settings = {"function": function or script.stem, "names": [each.name for each in (*inputs, *results)]}
    rtol, share = stated.get("error_threshold") or (None, None)
    material = Material(
        Order.DEFINITION,
        inputs,
        results,
        attributes,
        has_attributes_in_order=True,
        script=Script("msopst", (script,), settings) if source and script.is_file() else None,
        limits={"": Limits(rtol, rtol, share)},
    )
    return stated_case(name, file, material)


def _msopst_tensor(stated: dict[str, Any], column: int) -> Tensors:
    def chosen(key: str, default: Any) -> Any:
        value = stated.get(key) or default
        return value[column % len(value)] if isinstance(value, list) else value

    if chosen("type", "UNDEFINED") == "UNDEFINED":
        return None
    if isinstance(stated.get("value"), str):
        raise Unreadable(stated["value"])  # a file of the author's
    bounds = stated.get("value_range") or [stated.get("value")]
    spread = spread_of(bounds[0] if isinstance(bounds[0], list) else bounds)
    shape = stated.get("typical_shape") or stated["shape"]  # the latter has -1 for a size that may vary
    return Operand(dtype_name(chosen("type", "")), tuple(shape), chosen("format", "ND"), spread)
