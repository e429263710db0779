"""The three gradients of fake quantisation, in the TBE DSL.

Inside the range that can be quantised, the gradient goes to x.
Below it, it goes to the range's low end, and above it to its high.
"""

from tbe import dsl, tvm


def nudged_range(low, high, bits):
    """Moves the range so that zero falls on a step."""
    top = 2**bits - 1
    steps = dsl.broadcast(tvm.const(top, low.dtype), low.shape)
    scale = dsl.vdiv(dsl.vsub(high, low), steps)
    # A range of [0, 0] has no steps, and must not divide by zero.
    divisor = dsl.vcmpsel(scale, 0, "eq", 1, scale)
    exact_zero = dsl.vmuls(dsl.vdiv(low, divisor), -1)
    nearest = dsl.floor(dsl.vadds(dsl.clip(exact_zero, top, 0), 0.5))
    zero = dsl.cast_to(nearest, low.dtype)
    nudged_low = dsl.vmul(dsl.vmuls(zero, -1), scale)
    nudged_high = dsl.vmul(dsl.vsub(steps, zero), scale)
    return nudged_low, nudged_high


def fake_quant_grad(gradients, x, low, high, dx, dlow, dhigh, bits=8):
    shape, dtype = x["shape"], x["dtype"]
    inputs = [
        tvm.placeholder(shape, dtype, "gradients"),
        tvm.placeholder(shape, dtype, "x"),
        tvm.placeholder([1], dtype, "low"),
        tvm.placeholder([1], dtype, "high"),
    ]
    gradients, x, low, high = inputs

    first, last = nudged_range(low, high, bits)
    width = dsl.broadcast(dsl.vadd(dsl.vabs(low), dsl.vabs(high)), shape)
    clipped = dsl.vcmpsel(width, 0, "ne", gradients, 0)
    below = dsl.vcmpsel(x, dsl.broadcast(first, shape), "lt", clipped, 0)
    above = dsl.vcmpsel(x, dsl.broadcast(last, shape), "gt", clipped, 0)
    dx = dsl.vsub(gradients, dsl.vadd(below, above))
    dlow, dhigh = dsl.tuple_sum([below, above], list(range(len(shape))))

    outputs = [dx, dlow, dhigh]
    with tvm.target.cce():
        schedule = dsl.auto_schedule(outputs)
    config = {"name": "fake_quant_grad", "tensor_list": inputs + outputs}
    dsl.build(schedule, config)
