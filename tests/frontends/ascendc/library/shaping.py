"""Calls that move elements: broadcasts, pads, layouts, filters and sorts."""

import numpy as np

from tests.frontends.ascendc.library.harness import Case, normal, padded, rng


def stretches():
    for source, target, axis in (((5, 1), (5, 11), 1), ((1, 16), (3, 16), 0), ((1,), (21,), 0)):
        x = normal(*source, dtype="f2")
        lists = (", ".join(map(str, shape)) for shape in (source, target))
        code = "uint32_t from[] = {{{}}}, to[] = {{{}}};".format(*lists)
        code += f"Broadcast<half, {len(source)}, {axis}>(y, x, to, from);"
        yield Case(f"Broadcast {source}", code, {"x": x}, {"y": np.broadcast_to(x, target)})
    x = np.arange(16, dtype="f2").reshape(16, 1)
    code = "uint32_t from[] = {16, 1}, to[] = {1, 16}; Broadcast<half, 2, 1>(y, x, to, from);"
    yield Case("Broadcast to the same size", code, {"x": x}, {"y": x.T})
    x = normal(8, 16)
    code = "PadTiling tiling; PadTilingFunc(ge::Shape({{8, {}}}), ge::Shape({{8, 13}}), 0, 4, tiling);"
    code += "Pad(y, x, {{{}, 7}}, tiling);"
    kept = x[:, :13]
    yield Case("Pad", code.format(13, "1, 2"), {"x": kept}, {"y": np.pad(kept, [(0, 0), (1, 2)], constant_values=7)})
    yield Case(
        "Pad aligned", code.format(16, "0, 3"), {"x": x}, {"y": np.pad(kept, [(0, 0), (0, 3)], constant_values=7)}
    )
    code = "UnPadTiling tiling; UnPadTilingFunc(ge::Shape({8, 16}), 0, 4, tiling); UnPad(y, x, {0, 3}, tmp, tiling);"
    yield Case("UnPad", code, {"x": x}, {"y": kept})


def widened(array):
    return padded(array, -(-array.shape[-1] // 16) * 16)


def nz(array):
    wide = widened(widened(array).swapaxes(-1, -2)).swapaxes(-1, -2)
    return wide.reshape(*wide.shape[:-1], -1, 16).swapaxes(-2, -3)


def layouts():
    heads = normal(2, 2, 16, 24, dtype="f2")
    sequence = heads.swapaxes(1, 2)
    joined = sequence.reshape(2, 16, 48)
    for name, x, y in (
        ("NZ2ND_0213", nz(heads), widened(sequence)),
        ("NZ2NZ_0213", nz(heads), nz(sequence)),
        ("NZ2NZ_012_WITH_N", nz(joined), nz(heads)),
        ("NZ2ND_012_WITH_N", nz(joined), widened(heads)),
        ("NZ2ND_012_WITHOUT_N", nz(heads), joined),
        ("NZ2NZ_012_WITHOUT_N", nz(heads), nz(joined)),
        ("ND2ND_ONLY", joined[0], joined[0].T),
    ):
        shape = "16, 48" if name == "ND2ND_ONLY" else "2, 2, 16, 24"
        code = f"""TransposeType type = TransposeType::TRANSPOSE_{name}; ConfusionTransposeTiling tiling;
            GetTransposeTilingInfo(ge::Shape({{{shape}}}), 1024, 2, int(type), tiling);
            Transpose(y, x, type, tiling);"""
        yield Case(name, code, {"x": np.ma.filled(x, 0)}, {"y": y})

    plain = normal(3, 20, 2, 6, dtype="f2")
    strips = np.pad(plain, [(0, 13), (0, 12), (0, 0), (0, 0)]).reshape(16, 2, 16, 2, 6)
    for name, packed in (
        ("NDC1HWC0", strips[:3].transpose(0, 3, 1, 4, 2)),
        ("FRACTAL_Z_3D", strips.transpose(3, 1, 4, 0, 2)),
    ):
        code = f"""static constexpr TransDataConfig there{{DataFormat::NCDHW, DataFormat::{name}}};
            static constexpr TransDataConfig back{{DataFormat::{name}, DataFormat::NCDHW}};
            Layout layout = MakeLayout(MakeShape(3, 20, 2, 2, 3), MakeStride());
            TransDataParams<decltype(layout), decltype(layout)> params{{layout, layout}};
            TransData<there>(y, x, params); TransData<back>(z, y, params);"""
        yield Case(name, code, {"x": widened(plain).filled(0)}, {"y": packed, "z": widened(plain)})


def filters():
    x, mask = normal(3, 16), rng.random((3, 32)) < 0.5
    given, used = {"x": x, "mask": mask}, mask[:, :16]
    yield Case("Select", "Select(y, x, 7, mask, tmp, {3, 16, 32});", given, {"y": np.where(used, 7, x)})
    yield Case("Select, scalar first", "Select(y, 7, x, mask, tmp, {3, 16, 32});", given, {"y": np.where(used, x, 7)})
    for width, stored in ((32, mask.astype("u1")), (2, np.packbits(used, 1, bitorder="little"))):
        code = f"DropOut(y, x, mask, 0.8f, {{3, 16, {width}}});"
        yield Case(f"DropOut {width}", code, {"x": x, "mask": stored}, {"y": x * used / 0.8})


def sorts():
    for groups, dtype, kind in ((1, "f4", "float"), (4, "f2", "half"), (21, "f4", "float")):
        x = rng.integers(0, 99, 32 * groups).astype(dtype)
        order = np.argsort(-x, kind="stable")
        given = {"x": x, "labels": np.arange(x.size, dtype="u4"), "records": np.zeros(8 * x.size // x.itemsize, dtype)}
        code = f"""LocalTensor<{kind}> packed, spare = tmp.ReinterpretCast<{kind}>();
            Concat(packed, x, spare, {2 * groups}); Sort<{kind}, true>(records, packed, labels, spare, {groups});
            Extract(y, order, records, {groups});"""
        yield Case(f"Sort {groups}", code, given, {"y": x[order], "order": order.astype("u4")})

    records = np.zeros((2, 4, 2), "f4")
    records[..., 0] = [[9, 7, 5, 3], [8, 2, 1, 0]]
    code = """uint16_t lengths[4] = {4, 4}; uint32_t taken[4];
        MrgSort<float, true>(y, {x, x[8], x, x}, lengths, taken, 0b11, 1);
        counts.SetValue(0, 10 * taken[0] + taken[1]);"""
    merged = padded(np.array([[9], [8], [7], [5], [3]], "f4"), 2)
    yield Case("MrgSort", code, {"x": records}, {"y": merged, "counts": np.array([41], "i4")})

    x, finished = rng.integers(0, 60, (5, 160)).astype("f2"), np.array([False, True, False, False, True])
    order = np.argsort(-x[:, :150], kind="stable")[:, :5]
    expected = {"y": padded(np.take_along_axis(x, order, 1), 16)}
    expected["where"] = padded(np.where(finished[:, None], 150, order).astype("i4"), 8)
    code = "TopK<half, false, true>(y, where, x, {}, done, tmp, 5, TopkTiling{}, {5, 160, 150});"
    yield Case("TopK", code, {"x": x, "done": finished}, expected)
    x, labels = normal(7, 32), rng.integers(0, 1 << 30, (7, 32), np.int32)
    order = np.argsort(x[:, :30])[:, :3]
    code = "TopK<float, true, false, false, TopKMode::TOPK_NSMALL>(y, where, x, labels, {}, 3, {}, {7, 32, 30}, false);"
    expected = {"y": np.take_along_axis(x, order, 1), "where": np.take_along_axis(labels, order, 1)}
    yield Case("small TopK", code, {"x": x, "labels": labels}, expected)


CASES = [*stretches(), *layouts(), *filters(), *sorts()]
