"""Which shadow follows each instruction. One that is not listed keeps its rounded results."""

from typing import Any

from numpy.typing import NDArray

from simulator.isa.definition import Op
from simulator.isa.grids import Fold
from simulator.isa.table import OPS
from simulator.native.marks import Export
from simulator.precision.shadows import cube, folds, lanewise, loops
from simulator.precision.shadows.folds import Grouping
from simulator.precision.shadows.lanewise import SCALED, Lane
from simulator.precision.shadows.loops import Plan
from simulator.recording.recording import Recording
from simulator.recording.scalar_log import PAIRS, SCALAR_LOG

NATIVE_MODULES = tuple(module.__name__ for module in (lanewise, folds, cube, loops))

_LANES = {
    "abs": Lane.ABS,
    "relu": Lane.RELU,
    "sqrt": Lane.SQRT,
    "rec rec_exact": Lane.RECIPROCAL,
    "rsqrt rsqrt_exact": Lane.INVERSE_ROOT,
    "exp": Lane.EXP,
    "ln": Lane.LN,
    "expm1": Lane.EXPM1,
    "add adds": Lane.ADD,
    "sub": Lane.SUB,
    "mul muls": Lane.MUL,
    "div": Lane.DIV,
    "max maxs": Lane.MAX,
    "min mins": Lane.MIN,
    "lrelu": Lane.LEAKY_RELU,
    "addrelu": Lane.ADD_RELU,
    "subrelu": Lane.SUB_RELU,
    "axpy mla": Lane.ADD_PRODUCT,
    "madd": Lane.SCALE_ADD,
    "maddrelu": Lane.SCALE_ADD_RELU,
    "addrelu_conv": Lane.ADD_RELU + SCALED,
    "subrelu_conv": Lane.SUB_RELU + SCALED,
    "mul_conv": Lane.MUL + SCALED,
}
_FOLDS = {"add": Fold.SUM, "max": Fold.MAX, "min": Fold.MIN}
_GROUPINGS = {"c": Grouping.REPEAT, "cg": Grouping.BLOCK, "reduce_": Grouping.WHOLE}
_FOLLOWERS: dict[str, tuple[Export[...], int]] = {
    **{name: (lanewise.follow_lanes, lane) for names, lane in _LANES.items() for name in names.split()},
    **{
        prefix + verb: (folds.follow_reduction, fold + grouping)
        for prefix, grouping in _GROUPINGS.items()
        for verb, fold in _FOLDS.items()
    },
    "cpadd": (folds.follow_reduction, Fold.SUM + Grouping.PAIR),
    "accumulate": (folds.follow_reduction, Fold.SUM + Grouping.REGISTER),
    "formula": (folds.follow_formula, 0),
    "conv": (lanewise.follow_decision, False),
    "compare": (lanewise.follow_decision, True),
    "mmad": (cube.follow_product, 0),
    **dict.fromkeys(("copy_l0c", "fixpipe", "load_bias"), (cube.follow_result_move, 0)),
    **dict.fromkeys(("sort16", "sort32"), (loops.follow_sort, 1)),  # the code is the operand whose type the scores have
    **dict.fromkeys(("merge", "merge_proposals"), (loops.follow_sort, 0)),
}
_MOVES = frozenset(
    "move dup select pack pack_rows gather scatter gather_blocks brcb concat extract copy copy_in copy_out store "  # noqa: SIM905
    "move_register transpose transpose_blocks transpose_matrix load2d load2d_transpose load3d load3d_v2 nd2nz "
    "fill_l1 fill_l0".split()
)
_STEERING = {"extra", "offsets", "bits"}  # operands that choose what a move takes
_INDEXED = ("gather", "scatter")  # these have their offsets in src1
_SCALAR_FIELDS = {"dup": "scalar", "select": "scalar", "store": "value", "fill_l1": "value", "fill_l0": "value"}
_SUMS = ("add", "adds", "sub", "addrelu", "subrelu", "axpy", "mla", "madd")
_IDLE = -1


def plans_for(recording: Recording) -> NDArray[Any]:
    """By site."""
    is_traced = recording.dialect.chooses_instructions or bool({SCALAR_LOG, PAIRS} & recording.attachments.keys())
    names = [site.op for site in recording.catalog.sites]
    by_name = {name: _plan(OPS[name], is_traced).storage[0] for name in set(names)}
    plans = Plan.new_table(len(names))
    for index, name in enumerate(names):
        plans[index] = by_name[name]
    return plans


def _plan(op: Op, is_traced: bool) -> Plan:
    if op.execute is None:
        return Plan(code=_IDLE)
    if op.name == "load":
        return Plan(follow=loops.follow_load.address, code=not is_traced)
    if op.name in _MOVES:
        steering = _STEERING | ({"src1"} if op.name in _INDEXED else set())
        return Plan(
            carried=sum(1 << index for index, name in enumerate(op.operands) if name not in steering),
            code=op.name in _SCALAR_FIELDS,
            filler_word=op.words.get(_SCALAR_FIELDS.get(op.name, "pad_bits"), 0),
            atomic_word=op.words.get("atomic", 0),
        )
    if op.name not in _FOLLOWERS:
        return Plan()
    follow, code = _FOLLOWERS[op.name]
    weigh = cube.weigh_operands.address if follow is cube.follow_product else 0
    return Plan(follow=follow.address, code=code, weigh=weigh, is_sum=op.name in _SUMS)
