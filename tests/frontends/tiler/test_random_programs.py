"""Random chains of operations, on random shapes with random tiles, give NumPy's result and no finding."""

import numpy as np
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

from tests.frontends.tiler.rig import assert_close, compute, dsl, faults, launch, pypto, record, tvm, whole

SIZES = (1, 2, 3, 5, 8, 13, 16, 33, 64, 70, 129, 300)
TYPES = {"float32": "DT_FP32", "float16": "DT_FP16", "int32": "DT_INT32"}
LIMIT = 30  # values stay small whole numbers, so that every type and every order of adding is exact


def examples(count):
    fixed = settings(max_examples=count, derandomize=True, phases=[Phase.generate], deadline=None)
    return lambda test: fixed(given(st.randoms(use_true_random=True))(test))


def draw_shape(random, rank):
    while np.prod(shape := [random.choice(SIZES) for _ in range(rank)]) > 12_000:
        pass
    return shape


def draw_tile(random, rank):
    return (*[random.choice((2, 3, 8, 16)) for _ in range(rank - 1)], random.choice((16, 32, 64, 96, 256)))


class Program:
    """Each step has its NumPy value, and a function that makes it from the tensors of the earlier steps."""

    def __init__(self, random, dtype):
        self.random, self.dtype = random, dtype
        shape = draw_shape(random, random.randint(1, 4))
        narrow = [size if random.random() < 0.5 else 1 for size in shape]
        self.values = [whole(-9, 10, *each, dtype=dtype, seed=seed) for seed, each in enumerate((shape, narrow, shape))]
        self.inputs, self.steps = list(self.values), []

    def pick(self, fits=lambda value: True):
        fitting = [at for at, value in enumerate(self.values) if fits(value)]
        return fitting[-1] if self.random.random() < 0.6 else self.random.choice(fitting)

    def add(self, text, value, make):
        note(f"{len(self.values)} = {text}: {value.shape}")
        self.values.append(value.astype(self.dtype))
        self.steps.append(make)

    def pair(self):
        first = self.pick()
        shape = self.values[first].shape
        fits = lambda other: all(a == b or 1 in (a, b) for a, b in zip(shape, other.shape, strict=True))  # noqa: E731
        small = lambda other: fits(other) and np.prod(np.broadcast_shapes(shape, other.shape)) < 30_000  # noqa: E731
        return first, self.random.choice([at for at, other in enumerate(self.values) if small(other)])

    def run(self, *tensors):
        tensors = list(tensors)
        for make in self.steps:
            tensors.append(make(tensors))
        return tensors


def add_pypto_step(program):
    random, values = program.random, program.values
    (a, b), kind = (
        program.pair(),
        random.choice(["binary"] * 4 + ["reduce"] * 2 + ["where", "view", "turn", "join", "cast", "tile"]),
    )
    x, y, axis = values[a], values[b], random.randrange(values[a].ndim)
    if kind == "binary":
        name, function = random.choice(
            [("add", np.add), ("sub", np.subtract), ("mul", np.multiply), ("maximum", np.maximum)]
        )
        make = lambda t: getattr(pypto, name)(t[a], t[b]).clip(-LIMIT, LIMIT)  # noqa: E731
        program.add(f"{name}({a}, {b})", function(x, y).clip(-LIMIT, LIMIT), make)
    elif kind == "reduce":
        name = random.choice(["sum", "amax", "amin"])
        value = getattr(np, name)(x.astype(np.float64), axis, keepdims=True).clip(-LIMIT, LIMIT)
        program.add(f"{name}({a}, {axis})", value, lambda t: getattr(pypto, name)(t[a], axis, True).clip(-LIMIT, LIMIT))
    elif kind == "where":
        program.add(f"where({a}, {b})", np.where(x > y, 3, x), lambda t: pypto.where(t[a] > t[b], 3, t[a]))
    elif kind == "view":
        starts = [random.randrange(size) for size in x.shape]
        key = tuple(slice(start, random.randint(start + 1, size)) for start, size in zip(starts, x.shape, strict=True))
        program.add(f"{a}[{key}]", x[key], lambda t: t[a][key])
    elif kind == "turn":
        program.add(f"transpose({a}, {axis})", x.swapaxes(axis, -1), lambda t: pypto.transpose(t[a], axis, -1))
    elif kind == "join" and x.size < 10_000:
        program.add(f"concat({a}, {axis})", np.concatenate([x, -x], axis), lambda t: pypto.concat([t[a], -t[a]], axis))
    elif kind == "cast":
        through = getattr(pypto, random.choice([*TYPES.values(), "DT_BF16"]))
        program.add(f"cast({a}, {through})", x, lambda t: t[a].cast(through).cast(t[a].dtype))
    else:
        tile = draw_tile(random, x.ndim)
        program.add(f"tile {tile}", x, lambda t: pypto.set_vec_tile_shapes(*tile) or pypto.clone(t[a]))


@examples(120)
def test_pypto_chains(random):
    program = Program(random, random.choice(list(TYPES)))
    for _ in range(random.randint(1, 8)):
        add_pypto_step(program)
    kept, tile = (-1, program.pick()), draw_tile(random, program.inputs[0].ndim)
    note(f"{[each.shape for each in program.inputs]} {program.dtype} {tile} {kept}")

    def function(*tensors):
        results = program.run(*tensors)
        return tuple(results[at] for at in kept)

    expected = [program.values[at] for at in kept]
    chip = random.choice(["910B1", "910", "310"])
    for got, want in zip(compute(function, program.inputs, expected, tile, chip=chip), expected, strict=True):
        assert_close(got, want)


def add_dsl_step(program):
    (a, b), random = program.pair(), program.random
    x, y = program.values[a], program.values[b]
    shape = np.broadcast_shapes(x.shape, y.shape)
    both = lambda t: (dsl.broadcast(t[a], shape), dsl.broadcast(t[b], shape))  # noqa: E731
    if random.random() < 0.3:
        name, function = random.choice([("sum", np.sum), ("reduce_max", np.max), ("reduce_min", np.min)])
        axes = random.sample(range(x.ndim), random.randint(1, x.ndim))
        value = function(x.astype(np.float64), tuple(axes), keepdims=True).clip(-LIMIT, LIMIT)
        program.add(
            f"{name}({a}, {axes})", value, lambda t: dsl.clip(getattr(dsl, name)(t[a], axes, True), LIMIT, -LIMIT)
        )
    elif random.random() < 0.2:
        program.add(f"vcmpsel({a}, {b})", np.where(x < y, y, -2), lambda t: dsl.vcmpsel(*both(t), "lt", both(t)[1], -2))
    else:
        name, function = random.choice(
            [("vadd", np.add), ("vsub", np.subtract), ("vmul", np.multiply), ("vmin", np.minimum)]
        )
        make = lambda t: dsl.clip(getattr(dsl, name)(*both(t)), LIMIT, -LIMIT)  # noqa: E731
        program.add(f"{name}({a}, {b})", function(x, y).clip(-LIMIT, LIMIT), make)


@examples(80)
def test_dsl_chains(random):
    program = Program(random, random.choice(["float32", "int32"]))
    for _ in range(random.randint(1, 8)):
        add_dsl_step(program)
    kept = (-1, random.randrange(3, len(program.values)))
    note(f"{[each.shape for each in program.inputs]} {program.dtype} {kept}")

    def build():
        inputs = [tvm.placeholder(each.shape, program.dtype, f"x{at}") for at, each in enumerate(program.inputs)]
        results = program.run(*inputs)
        outputs = [results[at] for at in kept]
        dsl.build(dsl.auto_schedule(outputs), {"tensor_list": inputs + outputs})

    trace = record(build, random.choice(["910", "310", "910B1"]), inputs=program.inputs)
    assert faults(trace) == []
    for got, at in zip(trace.outputs.values(), kept, strict=True):
        assert_close(got, program.values[at])


@examples(50)
def test_products_of_ragged_blocks(random):
    m, k, n = (random.choice(SIZES) for _ in range(3))
    dtype = random.choice(["float16", "float32", "int8"])
    a, b, y = (
        whole(-4, 5, m, k, dtype=dtype),
        whole(-4, 5, k, n, dtype=dtype, seed=1),
        np.zeros((m, n), "int32" if dtype == "int8" else "float32"),
    )
    turns, rows = (random.random() < 0.5, random.random() < 0.5), random.choice((16, 40, 128))
    blocks = [[size, size * random.randint(1, 3)] for size in (random.choice((32, 64, 96)) for _ in range(3))]
    split = random.random() < 0.3
    note(f"{m} {k} {n} {dtype} {turns} {rows} {blocks} {split}")

    def kernel(left, right, out):
        pypto.set_cube_tile_shapes(*blocks, split)
        pypto.set_vec_tile_shapes(16, 64)
        for top in pypto.loop(0, m, rows):
            part = left[:, top : top + rows] if turns[0] else left[top : top + rows]
            out[top:] = pypto.matmul(part, right, out.dtype, a_trans=turns[0], b_trans=turns[1])

    factors = (np.ascontiguousarray(each.T if turned else each) for each, turned in zip((a, b), turns, strict=True))
    assert faults(launch(kernel, *factors, y, chip=random.choice(["910B1", "910"]))) == []
    np.testing.assert_array_equal(y, a.astype(np.int64) @ b.astype(np.int64))
