"""From each language's source to instructions in a recording."""

NATIVE_MODULES: tuple[str, ...] = ("simulator.frontends.tik.processor", "simulator.frontends.tiler.batches")
