"""What an instruction names as an element's sources is what its twin really depends on."""

import numpy as np
import pytest

from simulator.isa.definition import WRITE
from simulator.isa.table import OPS
from simulator.provenance.recipe import Maker, Role
from tests.isa.rig import Rig, declared_bytes, random_case, run_twin
from tests.isa.twins import TWINS

WRITERS = [name for name in TWINS if "dst" in OPS[name].operands or "dst0" in OPS[name].operands]
CASES = 12
# Changing a lane's offset may send it anywhere, and a list that is no longer sorted merges otherwise than its twin.
HELD_STILL = {"scatter": ["src1"], "gather": ["src1"], "gather_blocks": ["offsets"]} | {
    name: [f"src{n}" for n in range(4)] for name in ("merge", "merge_proposals")
}


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("sources"), saturates=False) as opened:
        yield opened


class Probe:
    """One element that a random use of an instruction writes, with its recipe."""

    def __init__(self, case, images, instruction, access, address):
        self.case, self.images, self.buffer = case, images, access.tensor.buffer
        self.element = slice(address, address + access.dtype.size)
        maker = Maker(instruction, lambda tensor, offset, count: images[tensor.buffer][offset : offset + count])
        recipe = maker.recipe(access.tensor, address, access.dtype.size)
        self.named = [
            (instruction.operands[operand].tensor.buffer, slice(offset, offset + size), role)
            for operand, offset, size, role in recipe.ingredients
        ]
        self.named += [(self.buffer, slice(kept, kept + 1), None) for kept in recipe.kept]
        self.result = self.given(images)

    def given(self, images):
        return run_twin(self.case, images).memories[self.buffer].data[self.element].tobytes()


def probes(rig, op, rng):
    for _ in range(CASES):
        case = random_case(op, rng)
        case.saturates, images = False, case.images()
        for buffer, image in images.items():
            rig.memory(buffer)[:] = image
        rig.issue(case)
        instruction = rig.instruction()
        if written := [access for access in instruction.accesses if access.writes]:
            access = written[rng.integers(len(written))]
            address = int(rng.choice(np.flatnonzero(declared_bytes(instruction, access.tensor.buffer, WRITE))))
            yield Probe(
                case, images, instruction, access, address - (address - access.offset_bytes) % access.dtype.size
            )


def test_every_instruction_that_writes_names_its_sources():
    assert [name for name in WRITERS if OPS[name].sources is None] == []


@pytest.mark.parametrize("op", WRITERS)
def test_nothing_else_matters_and_a_copy_has_its_source_s_bytes(rig, op):
    rng = np.random.default_rng(1)
    for probe in probes(rig, op, rng):
        scrambled = {buffer: np.roll(image, 4096) for buffer, image in probe.images.items()}
        held = [probe.case.operands[name] for name in HELD_STILL.get(op, ()) if name in probe.case.operands]
        for buffer, span, *_ in probe.named + [
            (spot.buffer, slice(spot.address, spot.address + 8192)) for spot in held
        ]:
            scrambled[buffer][span] = probe.images[buffer][span]
        assert probe.given(scrambled) == probe.result, probe.case
        copied = b"".join(
            probe.images[buffer][span].tobytes() for buffer, span, role in probe.named if role is Role.COPIED
        )
        assert copied in probe.result, probe.case


@pytest.mark.parametrize("op", WRITERS)
def test_what_is_named_matters(rig, op):
    """Other bytes in a source show in the result. Not always: a maximum hides its losers, and NaN hides all."""
    rng, shown = np.random.default_rng(2), []
    for probe in probes(rig, op, rng):
        if values := [source for source in probe.named if source[2] in (Role.COPIED, Role.USED)]:
            buffer, span, _ = values[rng.integers(len(values))]
            shown.append(any(_shows(probe, buffer, span, byte) for byte in (0x7E, 0xFF, 0x3B, 0xF7, 0x00, 0x80)))
    assert sum(shown) >= len(shown) / 3


def _shows(probe, buffer, span, byte):
    changed = probe.images | {buffer: probe.images[buffer].copy()}
    changed[buffer][span] = byte
    return probe.given(changed) != probe.result
