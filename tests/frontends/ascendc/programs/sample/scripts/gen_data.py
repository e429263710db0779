import numpy as np

x = np.random.uniform(-1, 1, 256).astype(np.float32)
x.tofile("./input/x.bin")
golden = x * 10
golden[:8] = 0
golden.tofile("./output/golden.bin")
