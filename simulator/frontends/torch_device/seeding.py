"""The same random numbers in every run."""

import random

import numpy as np

from simulator.frontends.torch_device.installing import when_imported


def seed_all(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    when_imported("torch", lambda torch: torch.default_generator.manual_seed(seed))
