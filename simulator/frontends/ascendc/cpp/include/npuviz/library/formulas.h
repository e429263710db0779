// The calls that are one formula of the simulator's, element by element.
#pragma once

// Those that take (dst, src[, sharedTmpBuffer][, count]).
#define NPUVIZ_UNARY_CALLS(X)                                                                                        \
    X(Acos, ACOS) X(Acosh, ACOSH) X(Asin, ASIN) X(Asinh, ASINH) X(Atan, ATAN) X(Atanh, ATANH) X(Ceil, CEIL)          \
    X(Cos, COS) X(Cosh, COSH) X(Digamma, DIGAMMA) X(Erf, ERF) X(Erfc, ERFC) X(Floor, FLOOR) X(Frac, FRAC)            \
    X(Lgamma, LGAMMA) X(Log, LOG) X(Log2, LOG2) X(Log10, LOG10) X(Round, ROUND) X(Sigmoid, SIGMOID) X(Sign, SIGN)    \
    X(Sin, SIN) X(Sinh, SINH) X(Tan, TAN) X(Tanh, TANH) X(Trunc, TRUNC)

// Those that take (dst, src0, src1[, sharedTmpBuffer][, count]).
#define NPUVIZ_BINARY_CALLS(X) X(Fmod, FMOD) X(GeGLU, GEGLU) X(ReGlu, REGLU) X(Xor, XOR)

#define NPUVIZ_FORMULAS(X)                                                                                           \
    NPUVIZ_UNARY_CALLS(X) NPUVIZ_BINARY_CALLS(X) X(Axpy, MULTIPLY_ADD) X(ClampMax, MINIMUM) X(ClampMin, MAXIMUM)     \
    X(Exp, EXP) X(FasterGelu, SWISH) X(FasterGeluV2, PARABOLIC_GELU) X(Gelu, GELU) X(Power, POWER) X(SwiGLU, SWIGLU) X(Swish, SWISH)

namespace npuviz::library {

#define NPUVIZ_MEMBER(call, formula) call,
enum class Function { NPUVIZ_FORMULAS(NPUVIZ_MEMBER) };
#undef NPUVIZ_MEMBER

}  // namespace npuviz::library
