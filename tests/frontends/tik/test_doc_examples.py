"""The worked examples of the vendor's TIK reference. The file describes its own format."""

import json
from pathlib import Path

import numpy as np
import pytest

from simulator.frontends.standins.platform import scope_cc
from tests.frontends.tik.conftest import L1, UB

EXAMPLES = json.loads(Path(__file__).with_name("doc_examples.json").read_text(encoding="utf-8"))["examples"]


def contents(described):
    values = np.full(described["size"], described.get("fill", 0), np.float64)
    if "ramp" in described:
        first, step = described["ramp"]
        values = first + step * (np.arange(len(values)) % described.get("period", len(values)))
    head, tail = described.get("head", []), described.get("tail", [])
    values[: len(head)], values[len(values) - len(tail) :] = head, tail
    return values.astype(described["dtype"])


def create(k, name, described):
    dtype, scope, values = described["dtype"], described["scope"], contents(described)
    if scope == "scalar":
        return [k.t.Scalar(dtype, name, value) for value in values]
    if scope == "gm":
        return k.output(dtype, values.shape)
    if scope == "l0c":
        return k.t.Tensor(dtype, values.shape, scope_cc, name)
    return k.holding(np.pad(values, (0, -values.size % 16)), {"ub": UB, "l1": L1}[scope])


def resolved(argument, tensors):
    if isinstance(argument, dict):
        return {key: resolved(value, tensors) for key, value in argument.items()}
    return tensors[argument[1:]] if isinstance(argument, str) and argument.startswith("$") else argument


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["id"])
def test_example(on, example):
    k, expect = on(example["chip"].replace("910B", "910B1")), example["expect"]
    tensors = {name: create(k, name, described) for name, described in example["tensors"].items()}
    described, result = example["tensors"][expect["tensor"]], tensors[expect["tensor"]]
    scalars = described["scope"] == "scalar"
    for row in zip(*tensors.values(), strict=True) if scalars else [tensors.values()]:
        each = dict(zip(tensors, row, strict=True))
        for made in example["calls"]:
            getattr(k.t, made["op"])(*(resolved(argument, each) for argument in made["args"]))
    if scalars:
        got = np.array(k.values(described["dtype"], *result))
    else:
        got = k.run(*[result] * (described["scope"] == "ub"))[0][: described["size"]]
    assert [finding.message for finding in k.findings if finding.kind != "non-finite"] == []

    wanted = dict.fromkeys(range(len(got)), expect["all"]) if "all" in expect else {}
    wanted |= dict(enumerate(expect.get("head", []))) | {int(at): value for at, value in expect.get("at", {}).items()}
    wanted |= dict(enumerate(tail := expect.get("tail", []), len(got) - len(tail)))
    want = np.array(list(wanted.values())).astype(described["dtype"])
    assert want.size
    np.testing.assert_allclose(got[list(wanted)].astype("f8"), want.astype("f8"), rtol=example["rtol"])
