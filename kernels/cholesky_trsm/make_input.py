"""Writes x.npz: a made-up wave would not be positive definite."""

from pathlib import Path

import numpy as np


def covariance(size: int) -> np.ndarray:
    """That of a fading tone under white noise which grows in steps."""
    time = np.arange(size)
    lag = np.abs(time[:, None] - time)
    tone = np.exp(-lag / 150) * np.cos(lag / 7)
    return (tone + np.diag(2 + time // 64 / 2)).astype(np.float32)


if __name__ == "__main__":
    np.savez_compressed(Path(__file__).with_name("x.npz"), x=covariance(512))
