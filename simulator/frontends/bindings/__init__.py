"""Programs and tests that reach Ascend C kernels through torch: finding a binding's sources, building and running."""
