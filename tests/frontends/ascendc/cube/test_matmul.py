"""The Matmul object against NumPy, on the cube core itself and on behalf of a vector core."""

from itertools import product

import numpy as np
import pytest

from tests.frontends.ascendc.cube.batch import BF16, F16, F32, I8, I32, U64, Batch, Case, cpp, nibbles, to_nz
from tests.frontends.ascendc.cube.batch import whole_numbers as numbers

rng = np.random.default_rng(4)
M, N, K = 70, 83, 200  # with tails in every direction
ALL = "mm.IterateAll(c);"


def matrix_type(dtype, where="GM", form="ND", rest=""):
    return f"MatmulType<{where}, {form}, {dtype if isinstance(dtype, str) else cpp(dtype)}{rest}>"


HALVES, FLOATS = matrix_type(F16), matrix_type(F32)


def start(types, tiling, changes=""):
    """Only the first vector core of a block goes on."""
    return f"""TPipe pipe; Matmul<{", ".join(types)}> mm; TCubeTiling t = {tiling}; {changes}
        REGIST_MATMUL_OBJ(&pipe, nullptr, mm, &t); if (GetSubBlockIdx()) return;
        """


def exact(a, b):
    return a.astype(np.float64) @ b.astype(np.float64)


def operands(dtype, turn_a, turn_b, form):
    m, n, k = (M, N, K) if dtype != "int4b_t" else (70, 84, 200)
    kind = I8 if dtype == "int4b_t" else dtype
    a, b = numbers(rng, kind, m, k), numbers(rng, kind, k, n)
    total = I32 if kind is I8 else F32
    given = {"a": a.T if turn_a else a, "b": b.T if turn_b else b}
    if dtype == "int4b_t":
        given = {name: nibbles(values) for name, values in given.items()}
    if form == "NZ":
        along_k = {"a": turn_a, "b": not turn_b}
        given = {name: to_nz(x, row_unit=32 if along_k[name] and kind is I8 else 16) for name, x in given.items()}
    either = matrix_type(dtype, form=form, rest=", true")
    name = dtype if isinstance(dtype, str) else cpp(dtype)
    code = start([either, either, matrix_type(total)], f"tiled({m}, {n}, {k}, 32, 64)")
    code += f"mm.SetTensorA(a.ReinterpretCast<{name}>(), {turn_a:d});"
    code += f"mm.SetTensorB(b.ReinterpretCast<{name}>(), {turn_b:d});"
    return Case(code + ALL, given, exact(a, b).astype(total))


def plain(calls, expect, types=(HALVES, HALVES, FLOATS), changes="", dtype=F16, shape=(M, N, K), more=None, **options):
    m, n, k = shape
    a, b = numbers(rng, dtype, m, k), numbers(rng, dtype, k, n)
    code = start(types, f"tiled({m}, {n}, {k})", changes) + "mm.SetTensorA(a); mm.SetTensorB(b);\n" + calls
    return Case(code, {"a": a, "b": b} | (more or {}), expect(a.astype(np.float64), b.astype(np.float64)), **options)


def times(a, b):
    return F32(a @ b)


def tiles(c, n_first=False):
    corners = product(range(0, len(c), 32), range(0, c.shape[1], 32))
    ordered = sorted(corners, key=lambda corner: corner if n_first else corner[::-1])
    return np.concatenate([c[row : row + 32, column : column + 32] for row, column in ordered], axis=None)


def batched(layout, count_a=3, count_b=3, count_c=3, call=None, config="GetNormalConfig(false, true)"):
    """Two sequences of one group, with a bias for each product."""
    m, n, k = 20, 40, 24
    a, b, bias = (
        numbers(rng, F16, 2, count_a, m, k),
        numbers(rng, F16, 2, count_b, n, k),
        numbers(rng, F32, 2, count_c, n),
    )
    c = exact(a, b.swapaxes(2, 3))
    c = (c.sum(1, keepdims=True) if count_c == 1 else c) + bias[:, :, None]
    order = {"BSNGD": (0, 2, 1, 3), "SBNGD": (2, 0, 1, 3)}.get(layout, (0, 1, 2, 3))
    types = [
        matrix_type(dtype, rest=f", {turned}, LayoutMode::{layout}") for dtype, turned in ((F16, 0), (F16, 1), (F32, 0))
    ]
    axes = f"""api.SetShape({m}, {n}, {k}); api.SetFixSplit(16, 32); api.SetALayout(2, {m}, 1, {count_a}, {k});
        api.SetBLayout(2, {n}, 1, {count_b}, {k}); api.SetCLayout(2, {m}, 1, {count_c}, {n}); api.EnableBias(true);
        api.GetTiling(t);"""
    name = f"config{rng.integers(1 << 30)}"
    code = start([*types, FLOATS, name], "{}", "matmul_tiling::BatchMatmulTiling api;" + axes)
    code += "mm.SetTensorA(a); mm.SetTensorB(b, true); mm.SetBias(bias); mm.SetWorkspace(c);"
    code += call or f"mm.IterateNBatch(2, {count_a}, {count_b}, false);"
    expected = F32(c[:1] if call else c).transpose(order)
    given = {"a": a.transpose(order), "b": b.transpose(order), "bias": bias}
    return Case(code, given, expected, declarations=f"constexpr MatmulConfig {name} = {config};")


def configured(name, setting):
    return f"constexpr MatmulConfig {name} = [] {{ auto config = CFG_MDL; config.{setting}; return config; }}();"


BIAS, SCALES = numbers(rng, F16, N), rng.integers(1, 9, N) / 8
BYTES = matrix_type(I8)
EVEN = (64, 96, 128)
ONE_BY_ONE = "for (int i = 0; mm.Iterate(); ++i) mm.GetTensorC(c[i * 1024], 0, true);"
BIASED_AND_AGAIN = "mm.SetBias(bias);" + ALL + "mm.SetTensorA(a); mm.SetTensorB(b);" + ALL
ON_EITHER_CORE = {
    "bias": plain(
        "mm.SetBias(bias);" + ALL, lambda a, b: F32(a @ b + BIAS), (HALVES, HALVES, FLOATS, HALVES), more={"bias": BIAS}
    ),
    "block by block": plain("while (mm.Iterate()) mm.GetTensorC(c);", times),
    "packed blocks": plain(
        ONE_BY_ONE,
        lambda a, b: tiles(times(a, b), n_first=True),
        changes="t.iterateOrder = 1;",
        shape=EVEN,
    ),
    "stepN blocks along N come first": plain(
        ONE_BY_ONE,
        lambda a, b: tiles(times(a, b)).reshape(6, -1)[[0, 2, 1, 3, 4, 5]],
        changes="t.stepN = 2;",
        shape=EVEN,
    ),
    "stepM blocks along M come first": plain(
        ONE_BY_ONE,
        lambda a, b: tiles(times(a, b)).reshape(6, -1)[[0, 1, 3, 4, 2, 5]],
        changes="t.stepM = 2, t.iterateOrder = 1;",
        shape=(96, 64, 64),
    ),
    "the config's order overrules the tiling's": plain(
        ONE_BY_ONE,
        lambda a, b: tiles(times(a, b), n_first=True),
        (HALVES, HALVES, FLOATS, FLOATS, "N_FIRST"),
        shape=EVEN,
        declarations=configured("N_FIRST", "iterateOrder = IterateOrder::ORDER_N"),
    ),
    "a bias needs isBias": plain(
        "mm.SetBias(c);", times, changes="t.isBias = 0;", finding=("illegal-operand", "EnableBias")
    ),
    "batches need isNBatch": plain(
        "mm.SetWorkspace(c); mm.IterateNBatch(1, 1, 1, false);", times, finding=("illegal-operand", "isNBatch")
    ),
    "partial sums": plain(
        """mm.SetTail(-1, -1, 120); mm.Iterate(); mm.SetTail(-1, -1, 80); mm.SetTensorA(a[120]);
        mm.SetTensorB(b[120 * 30]); mm.Iterate(true); mm.GetTensorC(c);""",
        times,
        shape=(20, 30, K),
    ),
    "another object in between": plain(
        """decltype(mm) other; t.baseM = 128, t.baseN = 256; REGIST_MATMUL_OBJ(&pipe, nullptr, other, &t);
        mm.Iterate(); other.SetTensorA(a); other.SetTensorB(b); other.IterateAll(c[600]); mm.GetTensorC(c);""",
        lambda a, b: np.stack([times(a, b)] * 2),
        shape=(20, 30, K),
    ),
    "atomic add": plain(ALL + "mm.IterateAll(c, 1);", lambda a, b: 2 * times(a, b)),
    "to NZ": plain(ALL, lambda a, b: to_nz(times(a, b), 16), (HALVES, HALVES, matrix_type(F32, form="NZ")), shape=EVEN),
    "BSNGD": batched("BSNGD"),
    "one batch": batched("NORMAL", 1, 3, call="mm.IterateBatch(c, 1, 3, false);"),
}
ON_THE_CUBE = {
    f"{name} {form}, transposing {turn_a} {turn_b}": operands(dtype, turn_a, turn_b, form)
    for name, dtype in {"half": F16, "float": F32, "int8": I8}.items()
    for turn_a, turn_b, form in product((False, True), (False, True), ("ND", "NZ"))
} | {
    "bfloat16": operands(BF16, False, False, "ND"),
    "int4": operands("int4b_t", False, False, "ND"),
    "int4, transposed": operands("int4b_t", False, True, "ND"),
    "one row": plain(ALL, times, shape=(1, N, K)),
    "a row of ones": plain("mm.SetTensorA(half(1));" + ALL, lambda a, b: F32(b.sum(0))),
    "a pitch beyond 16 bits": plain(
        "mm.SetTail(-1, -1, 50);" + ALL, lambda a, b: times(a[:, :50], b[:50]), shape=(2, 1, 70000)
    ),
    "one scale": plain(
        "mm.SetQuantScalar(0x3f400000);" + ALL, lambda a, b: F16(0.75 * (a @ b)), (BYTES, BYTES, HALVES), dtype=I8
    ),
    "a scale for each column": plain(
        "mm.SetQuantVector(words);" + ALL,
        lambda a, b: I8(np.clip(np.rint(a @ b * SCALES), -128, 127)),
        (BYTES, BYTES, BYTES),
        dtype=I8,
        more={"words": F32(SCALES).view(np.uint32).astype(U64)},
    ),
    "partial outputs": plain(
        ONE_BY_ONE,
        lambda a, b: np.stack([times(a[:, :64], b[:64]), times(a[:, 64:], b[64:])]),
        (HALVES, HALVES, FLOATS, FLOATS, "PARTIAL"),
        shape=(32, 32, 128),
        declarations=configured("PARTIAL", "isPartialOutput = true"),
    ),
    "constant tiling": plain(
        "mm.Init(nullptr);" + ALL,
        times,
        (HALVES, HALVES, FLOATS, FLOATS, "CONSTANT"),
        declarations=f"""constexpr auto CONSTANT = GetMatmulApiTiling<void, void, void, void>(
            GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{{{M}, {N}, {K}, 64, 48, 32}}));""",
    ),
    "upper blocks": plain(
        ONE_BY_ONE,
        lambda a, b: tiles(times(a, b)).reshape(4, -1)[[0, 2, 3]],
        (HALVES, HALVES, FLOATS, FLOATS, "CFG_NORM, MatmulCallBackFunc<>, Impl::Detail::TrianUpperMatmulPolicy"),
        shape=(64, 64, 64),
    ),
    "callbacks": plain(
        "mm.SetUserDefInfo(128);" + ALL,
        lambda a, b: np.maximum(times(np.roll(a, 32, 0), b), 0),
        (HALVES, HALVES, FLOATS, FLOATS, "CFG_NORM, MatmulCallBackFunc<with_relu, rolled>"),
        shape=EVEN,
        declarations="""
        void rolled(const LocalTensor<int8_t>& l1, const void* gm, int i, int j, int m, int k,
                    uint64_t pitch, uint64_t) {
            auto source = global<half>((GM_ADDR)gm)[(1 - i) * 32 * pitch + j * 64];
            DataCopy(l1.ReinterpretCast<half>(), source, Nd2NzParams(1, m, k, 0, pitch, m, 1, 0));
        }
        void with_relu(const void* gm, const LocalTensor<int8_t>& l0c, const void* given, uint64_t, uint64_t) {
            auto& p = *(const DataCopyOutParams*)given;
            Fixpipe(global<float>((GM_ADDR)gm), l0c.ReinterpretCast<float>(), {p.oriNSize, 32, 32, p.dstStride, true});
        }""",
    ),
    "into the kernel's L0C": plain(
        """auto l0c = local<float>(TPosition::CO1, 32 * 64); mm.Iterate(false, l0c); mm.Iterate(false, l0c[1024]);
        settle(); Fixpipe(c, l0c, {64, 32, 32, 64, false});""",
        times,
        shape=(32, 64, K),
    ),
    "A in L1": plain(
        "auto a1 = local<half>(TPosition::A1, 64 * 128); DataCopy(a1, a, Nd2NzParams(1, 64, 128, 0, 128, 64, 1, 0));"
        "settle(); mm.SetTensorA(a1);" + ALL,
        times,
        shape=EVEN,
    ),
    "SBNGD": batched("SBNGD", count_b=1),
    "BNGS1S2": batched("BNGS1S2", count_a=1),
    "summing over G": batched("BSNGD", count_c=1),
    "counts set before": batched("NORMAL", call="mm.SetBatchNum(3, 3); mm.IterateBatch(c, false, 0, false);"),
    "undeclared transpose": plain(
        "mm.SetTensorB(b, true);" + ALL, lambda a, b: times(a, b.T), shape=(20, 64, 64), warning="ISTRANS"
    ),
    "the bias stays": plain(BIASED_AND_AGAIN, lambda a, b: F32(a @ b + BIAS), more={"bias": F32(BIAS)}),
    "no sequence": plain("mm.IterateAll(c, 0, true);", times, warning="enSequentialWrite"),
    "no scale": plain(
        ALL, lambda a, b: F16(a @ b), (BYTES, BYTES, HALVES), dtype=I8, finding=("illegal-operand", "SetQuantScalar")
    ),
}
TO_UB = (HALVES, HALVES, matrix_type(F32, "VECIN"))
TAKE = "auto ub = local<float>(VECIN, 64 * 96);"
PUT = "settle(); DataCopy(c[i * 1024], ub, 1024); settle();"
TO_NZ = "Nd2NzParams(1, 64, 128, 0, 128, 64, 1, 0)"
FROM_A_VECTOR_CORE = {
    "blocks to UB": plain(
        TAKE + f"for (int i = 0; mm.Iterate(); ++i) {{ mm.GetTensorC(ub, 0, true); Abs(ub, ub, 1024); {PUT} }}",
        lambda a, b: abs(tiles(times(a, b))),
        TO_UB,
        shape=EVEN,
    ),
    "blocks to UB without waiting": plain(
        TAKE + f"mm.Iterate<false>(); for (int i = 0; i < 6; ++i) {{ mm.GetTensorC<false>(ub); {PUT} }}",
        lambda a, b: tiles(times(a, b)),
        TO_UB,
        shape=EVEN,
    ),
    "blocks left in the workspace": plain(
        "mm.SetWorkspace(c); while (mm.Iterate<false>()) mm.GetTensorC<false>();",
        lambda a, b: tiles(times(a, b)),
        TO_UB,
        shape=EVEN,
    ),
    "all to UB": plain(TAKE + "mm.IterateAll(ub); DataCopy(c, ub, 64 * 96);", times, TO_UB, shape=EVEN),
    "A from UB": plain(
        "auto ub = local<half>(VECOUT, 64 * 128); DataCopy(ub, a, 64 * 128); settle(); Abs(ub, ub, 64 * 128);"
        "mm.SetTensorA(ub);" + ALL,
        lambda a, b: times(abs(a), b),
        (matrix_type(F16, "VECOUT"), HALVES, FLOATS),
        shape=EVEN,
    ),
    "A in TSCM, twice": plain(
        f"""TSCM<GM, 1> scm; pipe.InitBuffer(scm, 1, 64 * 128 * 2);
        for (int atomic : {{0, 1}}) {{ auto l1 = scm.AllocTensor<half>(); DataCopy(l1, a, {TO_NZ}); scm.EnQue(l1);
            l1 = scm.DeQue<half>(); mm.SetTensorA(l1); mm.IterateAll(c, atomic); scm.FreeTensor(l1); }}""",
        lambda a, b: 2 * times(a, b),
        (matrix_type(F16, "TPosition::TSCM", "NZ"), HALVES, FLOATS),
        shape=EVEN,
    ),
    "A in TSCM from UB": plain(
        f"""auto ub = local<half>(VECIN, 64 * 128); DataCopy(ub, a, 64 * 128); settle();
        TBuf<TPosition::TSCM> scm; pipe.InitBuffer(scm, 64 * 128 * 2); auto l1 = scm.Get<half>();
        DataCopy(l1, ub, {TO_NZ}); mm.SetTensorA(l1);"""
        + ALL,
        times,
        (matrix_type(F16, "TPosition::TSCM", "NZ"), HALVES, FLOATS),
        shape=EVEN,
    ),
    "waiting later": plain(
        TAKE + "mm.IterateAll<false>(c, 0, false, true); mm.WaitIterateAll(); DataCopy(ub, c, 64);", times
    ),
    "not waiting": plain(
        TAKE + "mm.IterateAll<false>(c, 0, false, true); DataCopy(ub, c, 64);", times, finding=("core-race", "results")
    ),
    "End does not wait": plain(
        TAKE + "mm.IterateAll<false>(c); mm.End(); DataCopy(ub, c, 64);", times, finding=("core-race", "results")
    ),
    "a bias serves one product": plain(BIASED_AND_AGAIN, times, more={"bias": F32(BIAS)}),
    "a setting clears the operands": plain("mm.SetHF32();" + ALL, times, finding=("illegal-operand", "SetTensorA")),
    "blocks in sequence are a base block apart": plain(
        "mm.IterateAll(c, 0, true); mm.SetTensorA(a); mm.SetTail(-1, 32); mm.IterateAll(c[512], 0, true);",
        lambda a, b: tiles(times(a, b)).reshape(2, -1)[[0, 0, 1]],
        shape=(16, 64, 64),
    ),
    "out of NZ": Case(
        """if ASCEND_IS_AIC return;
        auto ub = local<half>(VECIN, 1024); DataCopy(ub, a, Nd2NzParams(1, 20, 32, 0, 32, 20, 1, 0)); settle();
        if (GetSubBlockIdx() == 0) DataCopy(c, ub, Nz2NdParamsFull(1, 20, 32, 1, 20, 32, 1));""",
        {"a": F16(np.arange(640))},
        F16(np.arange(640)),
    ),
}
CUBE_CASES = ON_EITHER_CORE | ON_THE_CUBE
MIXED_CASES = ON_EITHER_CORE | FROM_A_VECTOR_CORE


@pytest.fixture(scope="module")
def on_the_cube(tmp_path_factory):
    return Batch(tmp_path_factory.mktemp("cube"), CUBE_CASES)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return Batch(tmp_path_factory.mktemp("mixed"), MIXED_CASES, "__mix__(1, 2)", cube_only=False)


@pytest.mark.parametrize("name", CUBE_CASES)
def test_on_the_cube(on_the_cube, name):
    on_the_cube.check(name)


@pytest.mark.parametrize("name", MIXED_CASES)
def test_from_a_vector_core(mixed, name):
    mixed.check(name)


def test_an_operand_in_l1_reads_as_the_matrix_that_it_came_from(on_the_cube):
    run, a = on_the_cube.run, CUBE_CASES["bias"].given["a"]
    step = np.flatnonzero(run.table()["op"] == "mmad")[0]
    np.testing.assert_array_equal(run.at(step).read("matmul_a1", logical=True), a[:32, :64])


def test_products_are_real_instructions_of_cube_cores(mixed):
    table = mixed.run.table()
    cores = np.array(mixed.run.cores)[table["core"]]
    cube_cores = set(cores[table["op"] == "mmad"])
    assert cube_cores.isdisjoint(cores[table["pipe"] == "V"])
    assert {"nd2nz", "load3d_v2", "load_bias", "fixpipe", "set_flag"} <= set(
        table["op"][np.isin(cores, list(cube_cores))]
    )
