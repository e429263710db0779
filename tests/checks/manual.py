"""A kernel written instruction by instruction, in which only what it asks for is ordered."""

import numpy as np

from simulator.engine.machine import Ordering
from tests.simulator.programs import Program


class Manual(Program):
    """It has float32 tensors `x` and `y` in global memory, and `a` and `b` in UB."""

    def __init__(self, ordering=Ordering.NONE, output_size=None, chip="910"):
        super().__init__(chip)
        self._ordering = ordering
        self.x, self.y = self.gm("x", np.arange(1, 257, dtype=np.float32)), self.gm("y", size=output_size or 256)
        self.a, self.b = self.local("a", 0, (128,)), self.local("b", 512, (128,))
        self.launch([self.x], [self.y] if output_size else [])

    def do(self, op, ordering=None, **given):
        return super().do(op, self._ordering if ordering is None else ordering, **given)

    def add(self, target, source):
        return self.do("add", dst=(target, 0), src0=(source, 0), src1=(source, 0), mask=64)

    def flag(self, op, source, target):
        return self.do(op, source_pipe=source, target_pipe=target)

    def hand_over(self, source, target):
        self.flag("set_flag", source, target)
        self.flag("wait_flag", source, target)

    def findings(self):
        return [finding for finding in self.finish().findings if finding.severity != "advice"]

    def kinds(self):
        return [(finding.kind, finding.severity) for finding in self.findings()]
