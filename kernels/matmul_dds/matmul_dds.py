"""Sparse attention: softmax(q @ k.T + mask) over some of the keys.

A block of 64 queries sees its own 64 keys (local) and 16 keys of
every block (global); the head decides which 16. Heads are 128 wide.
Every matrix is NZ: [columns / 16][rows / 16] fractals of 16 × 16.
A strip is one column of fractals: 64 queries by 16 keys.
"""

from tbe import tik

L1, UB = tik.scope_cbuf, tik.scope_ubuf
L0A, L0B, L0C = tik.scope_ca, tik.scope_cb, tik.scope_cc


def matmul_dds(
    q: dict,
    k: dict,
    local_mask: dict,
    global_mask: dict,
    local_prob: dict,
    global_prob: dict,
) -> None:
    batch, heads, blocks = sizes(
        q, k, local_mask, global_mask, local_prob, global_prob
    )
    strips = blocks + 4  # the global keys, then the local ones
    token_gap = (batch * blocks - 1) * 64

    t = tik.Tik()

    def argument(name, spec):
        return t.Tensor(spec["dtype"], spec["shape"], tik.scope_gm, name)

    q_gm, k_gm = argument("q", q), argument("k", k)
    local_gm = argument("local_mask", local_mask)
    global_gm = argument("global_mask", global_mask)
    local_out = argument("local_prob", local_prob)
    global_out = argument("global_prob", global_prob)

    cores = batch * heads
    with t.for_range(0, cores, block_num=cores) as core:
        sample, head = core // heads, core % heads

        ones_l1 = fractals(t, "ones_l1", L1, strips, 1)
        with t.new_stmt_scope():
            ones = fractals(t, "ones", UB, strips, 1)
            t.vec_dup(128, ones, 1.0, strips * 2, 8)
            t.data_move(ones_l1, ones, 0, 1, strips * 16, 0, 0)

        # The global keys serve every block, so they stay in L1.
        k_l1 = fractals(t, "k_l1", L1, 8, strips)
        first = sample * blocks * 4 + 3 - head % 4
        with t.for_range(0, 8) as d:
            keys = k_gm[head * 8 + d, first, 0, 0]
            t.data_move(k_l1[d, 0, 0, 0], keys, 0, blocks, 16, 48, 0)

        with t.for_range(0, blocks) as block:
            q_l1 = fractals(t, "q_l1", L1, 8, 4)
            here = (head * 8, (sample * blocks + block) * 4, 0, 0)
            t.data_move(q_l1, q_gm[here], 0, 8, 64, token_gap, 0)
            own = k_l1[0, blocks, 0, 0]
            t.data_move(own, k_gm[here], 0, 8, 64, token_gap, blocks * 16)

            # The cube adds to L0C, so the masks go there first.
            scores = fractals(t, "scores", UB, strips, 4, "float32")
            s_l0 = fractals(t, "s_l0", L0C, strips, 4, "float32")
            mask = global_gm[sample * blocks, block * 4, 0, 0]
            t.data_move(scores, mask, 0, blocks, 128, (blocks - 1) * 128, 0)
            mask = local_gm[block * 4, sample * 4, 0, 0]
            own = scores[blocks, 0, 0, 0]
            t.data_move(own, mask, 0, 4, 128, (batch - 1) * 128, 0)
            t.data_move(s_l0, scores, 0, 1, strips * 4, 0, 0)
            add_products(t, s_l0, q_l1, k_l1)
            t.data_move(scores, s_l0, 0, 1, strips * 4, 0, 0)

            prob = softmax(t, scores, ones_l1)
            here = (sample, head, block, 0, 0, 0, 0)
            t.data_move(global_out[here], prob, 0, 1, blocks * 64, 0, 0)
            own = prob[blocks, 0, 0, 0]
            t.data_move(local_out[here], own, 0, 1, 256, 0, 0)

    inputs = [q_gm, k_gm, local_gm, global_gm]
    t.BuildCCE("matmul_dds", inputs, [local_out, global_out])


def add_products(t, s_l0, q_l1, k_l1):
    """s += q @ k.T, 32 of the head's 128 columns at a time."""
    strips = s_l0.shape[0]
    with t.for_range(0, 4, thread_num=2) as part:
        q_l0 = fractals(t, "q_l0", L0A, 4, 2)
        k_l0 = fractals(t, "k_l0", L0B, 2, strips)
        with t.for_range(0, 4) as i:
            t.load2dv1(q_l0[i, 0, 0, 0], q_l1, part * 8 + i, 2, 4, 0)
        # k in NZ is k.T in nZ, which is what L0B holds.
        t.load2dv1(k_l0, k_l1, part * 2 * strips, 2 * strips, 1, 0)
        t.mmad(s_l0, q_l0, k_l0, 64, 32, strips * 16, 1)


def softmax(t, scores, ones_l1):
    strips = scores.shape[0]
    prob = fractals(t, "prob", UB, strips, 4)
    peaks = row_maxima(t, scores)
    with t.for_range(0, strips) as s:
        strip = scores[s, 0, 0, 0]
        t.vec_sub(64, strip, strip, peaks, 16, 8, 8, 8)
        t.vec_exp(64, strip, strip, 16, 8, 8)
        t.vec_conv(64, "", prob[s, 0, 0, 0], strip, 16, 4, 8)
    sums = row_sums(t, prob, ones_l1)
    with t.for_range(0, strips) as s:
        strip = scores[s, 0, 0, 0]
        t.vdiv(64, strip, strip, sums, 16, 1, 1, 1, 8, 8, 8)
        t.vec_conv(64, "", prob[s, 0, 0, 0], strip, 16, 4, 8)
    return prob


def row_maxima(t, scores):
    """A strip with each row's maximum in all 16 lanes."""
    peaks = t.Tensor("float32", (64, 16), UB, "peaks")
    t.data_move(peaks, scores, 0, 1, 128, 0, 0)
    with t.for_range(1, scores.shape[0]) as s:
        t.vec_max(64, peaks, scores[s, 0, 0, 0], peaks, 16, 8, 8, 8)

    # vcmax takes only float16. That is close enough, since the
    # maximum is there only to keep exp from overflowing.
    halves = t.Tensor("float16", (64, 16), UB, "halves")
    best = t.Tensor("float16", (64, 2), UB, "best")  # value, lane
    t.vec_conv(64, "", halves, peaks, 16, 4, 8)
    t.vcmax(16, best, halves, 64, 1, 1, 1)
    with t.for_range(0, 64) as row:
        peak = t.Scalar("float16", "peak")
        peak.set_as(best[row, 0])
        t.vec_dup(16, halves[row, 0], peak, 1, 1)
    t.vec_conv(64, "", peaks, halves, 16, 8, 4)
    return peaks


def row_sums(t, terms, ones_l1):
    """A strip with each row's sum in all 16 lanes: terms @ ones."""
    strips = terms.shape[0]
    terms_l1 = fractals(t, "terms_l1", L1, strips, 4)
    terms_l0 = fractals(t, "terms_l0", L0A, 4, strips)
    ones_l0 = fractals(t, "ones_l0", L0B, strips, 1)
    sums_l0 = fractals(t, "sums_l0", L0C, 1, 4, "float32")
    sums = t.Tensor("float32", (64, 16), UB, "sums")
    t.data_move(terms_l1, terms, 0, 1, strips * 64, 0, 0)
    with t.for_range(0, 4) as i:
        t.load2dv1(terms_l0[i, 0, 0, 0], terms_l1, i, strips, 4, 0)
    t.load2dv1(ones_l0, ones_l1, 0, strips, 1, 0)
    t.mmad(sums_l0, terms_l0, ones_l0, 64, strips * 16, 16, 0)
    t.data_move(sums, sums_l0, 0, 1, 4, 0, 0)
    return sums


def fractals(t, name, scope, outer, inner, dtype="float16"):
    return t.Tensor(dtype, (outer, inner, 16, 16), scope, name)


def sizes(*specs: dict) -> tuple[int, int, int]:
    """The batch, the heads, and the blocks in a sequence."""
    given = [(spec["dtype"], *spec["shape"]) for spec in specs]
    match given[-1]:
        case (_, batch, heads, blocks, *_) if (
            blocks <= 28 and batch * blocks <= 512
        ):
            tokens = ("float16", heads * 8, batch * blocks * 4, 16, 16)
            if given == [
                tokens,
                tokens,
                ("float32", blocks * 4, batch * 4, 16, 16),
                ("float32", batch * blocks, blocks * 4, 16, 16),
                ("float16", batch, heads, blocks, 4, 4, 16, 16),
                ("float16", batch, heads, blocks, blocks, 4, 16, 16),
            ]:
                return batch, heads, blocks
    raise ValueError(
        "for N sequences of B blocks and H heads, needs float16 q and "
        "k[8H,4NB,16,16], float32 local_mask[4B,4N,16,16] and "
        "global_mask[NB,4B,16,16], and float16 local_prob[N,H,B,4,4,16,16] "
        "and global_prob[N,H,B,B,4,16,16], with B up to 28 and NB up to 512"
    )
