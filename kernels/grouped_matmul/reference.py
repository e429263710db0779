import tomllib
from pathlib import Path
from typing import Any

import numpy as np


def grouped_matmul(
    tiling: dict[str, Any], tensors: list[np.ndarray]
) -> list[np.ndarray]:
    """`tensors`: x, weights, any bias, and for int8 the scale and offset."""
    m, k, n = (np.array(tiling[axis]) for axis in "mkn")
    count = 1 if tiling["splitItem"] & 1 else tiling["groups"]
    operands = [
        tensors[first : first + count]
        for first in range(0, len(tensors), count)
    ]
    x, weights, *by_column = (
        np.split(np.concatenate(operand, axis=None), sizes.cumsum()[:-1])
        for operand, sizes in zip(
            operands, [m * k, k * n, n, n, n], strict=False
        )
    )
    results = []
    for group in range(tiling["groups"]):
        weight = weights[group]
        weight = (
            weight.reshape(n[group], -1).T
            if tiling["transposeWeight"]
            else weight.reshape(k[group], -1)
        )
        if weight.dtype == np.int8:
            weight = (
                weight.astype(np.float16) + by_column[-1][group]
            ) * by_column[-2][group]
        bias = by_column[0][group] if len(by_column) % 2 else 0
        results.append(
            (
                x[group].reshape(m[group], k[group]).astype(np.float64)
                @ weight
                + bias
            ).astype(np.float16)
        )
    return [np.concatenate(results)] if tiling["splitItem"] & 2 else results


def as_launched(*tensors: np.ndarray) -> list[np.ndarray]:
    launch = tomllib.loads(
        Path(__file__).with_name("launch.toml").read_text(encoding="utf-8")
    )
    return grouped_matmul(launch["kwargs"]["tiling"], list(tensors))
