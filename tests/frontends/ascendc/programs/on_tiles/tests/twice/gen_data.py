from pathlib import Path

import numpy as np

for case in ("right", "short_tile", "no_flag", "wrong"):
    Path(f"Twice.{case}").mkdir(exist_ok=True)
    x = np.random.default_rng(len(case)).normal(size=256).astype(np.float32)
    x.tofile(f"Twice.{case}/input.bin")
    (x * (3 if case == "wrong" else 2)).tofile(f"Twice.{case}/golden.bin")
