import numpy as np


def differences(x: np.ndarray) -> np.ndarray:
    return np.diff(x)[:512]
