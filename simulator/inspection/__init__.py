"""A compiled kernel's variables at any step, decoded on demand from its debug information and the log of its stack."""
