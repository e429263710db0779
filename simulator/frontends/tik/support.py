"""Which calls take which types on which chips. The sources are uncertain, so a breach is only a warning."""

from enum import IntEnum

from simulator.chip import Chip


class Level(IntEnum):
    MINI = 0  # 310
    CLOUD = 1  # 910
    V200 = 2  # 310P
    V220 = 3  # 910B


_FLOATS, _HALVES, _WORDS = "float16 float32", "int16 uint16", "int32 uint32"
_COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")

# Calls, and the types that each level adds to those before it.
_ADDED_TYPES = {
    "vector_dup": (f"{_FLOATS} {_HALVES} {_WORDS}", "", "", "bfloat16"),
    "vadd vsub vmul vmax vmin": (f"{_FLOATS} int32", "", "int16"),
    "vdiv vsqrt": ("", _FLOATS),
    "vand vor vnot": (_HALVES,),
    "vabs vrec vrsqrt vaxpy vmla vmadd vmaddrelu vcadd vcpadd vreduce_add": (_FLOATS,),
    "vrec_high_preci vrsqrt_high_preci": (_FLOATS,),
    "vexp vln vln_high_preci vexpm1_high_preci vsel vcgadd": ("float16", "float32"),
    "vrelu": ("float16", "", "float32 int32"),
    "vadds vmuls": (_FLOATS, "", "int16 int32"),
    "vmaxs vmins": ("", "", f"{_FLOATS} int16 int32"),
    "vlrelu vaddrelu vsubrelu": ("", "", f"{_FLOATS} int16"),
    "vshl vshr": ("", "", f"{_HALVES} {_WORDS}"),
    "vcbd": ("", "", f"int8 uint8 {_HALVES} {_WORDS} int64"),
    "vcmax vcmin vcgmax vcgmin vreduce_max vreduce_min": ("float16", "", "float32 int16"),
    " ".join(f"vcmp_{each} vcmpv_{each}" for each in _COMPARISONS): ("float16", "float32", "", "int32"),
    " ".join(f"vcmpvs_{each}" for each in _COMPARISONS): ("", "", _FLOATS, "int32"),
    "vtranspose vtrans": (f"float16 {_HALVES}",),
    "vnchwconv": (f"float16 int8 uint8 {_HALVES}", "", f"float32 {_WORDS}"),
    "vreduce vgather vscatter": ("", "", f"{_FLOATS} {_HALVES} {_WORDS}"),
    "v4dtrans": ("", "", f"{_FLOATS} int8 uint8 {_HALVES} {_WORDS}"),
    "vconcat vextract vrpsort16 vmrgsort4 vrpac viou vaadd": ("float16", "", "float32"),
    "vsort32 vmrgsort": ("", "", "", _FLOATS),
    "vreducev2 vcopy vgatherb": ("", "", "", f"{_FLOATS} {_HALVES} {_WORDS} bfloat16"),
    "data_move_pad": ("", "", "", f"{_FLOATS} int8 uint8 {_HALVES} {_WORDS} int64 uint64 bfloat16"),
    "set_atomic_add": ("", "float32", "float16 int16", "int8 int32 bfloat16"),
    "mmad matmul conv2d": ("float16 int8 uint8", "", "", "float32 bfloat16"),
}
_TYPES = {name: added for names, added in _ADDED_TYPES.items() for name in names.split()}
_ON_EVERY_CHIP = ("data_move", "tensor_mov", "fixpipe", "load2dv1", "load3dv1", "col2img", "vconv", "scalar_conv")
_OLD_NAMES = {"vec_dup": "vector_dup", "vec_trans_scatter": "vnchwconv"}

# Conversions as the vendor spells them: source, 2, target, and a letter for the rounding.
_ADDED_CONVERSIONS = (
    "f162f32 f322f16 s82f16 u82f16 f162s8 f162u8 f162s32r f162s32f f162s32c s322f16 deq",
    "f322f16o f162s32a f162s32z s322f32 "
    + " ".join(f"f162{target}{mode}" for target in ("s8", "u8") for mode in "fcaz")
    + "".join(f" f322s32{mode}" for mode in "rfcaz"),
    "s162f16 f162s16r f322s16r f322s16z",
    "bf162f32 s162f32 s322s64 s642s32 s322s16 "
    + " ".join(
        f"{pair}{mode}"
        for pair in (
            "f322f32",
            "f322f16",
            "f322bf16",
            "bf162s32",
            "f322s64",
            "s642f32",
            "s322f32",
            "f162s16",
            "f322s16",
        )
        for mode in "rfcaz"
    ),
)


def level_of(chip: Chip) -> Level:
    if chip.generation == "v100":
        return Level.MINI if chip.name.startswith("310") else Level.CLOUD
    return Level.V200 if chip.generation == "v200" else Level.V220


def supported_types(chip: Chip, call: str) -> list[str] | None:
    """None for a call that the table says nothing about."""
    added = _TYPES.get(_old_name(call))
    return None if added is None else " ".join(added[: level_of(chip) + 1]).split()


def has_conversion(chip: Chip, spelt: str) -> bool:
    return spelt in " ".join(_ADDED_CONVERSIONS[: level_of(chip) + 1]).split()


def has_call(chip: Chip, call: str, dtype: str = "") -> bool:
    if _old_name(call) == "vconv" and dtype:
        return has_conversion(chip, dtype)
    types = supported_types(chip, call)
    if types is None:
        return _old_name(call) in _ON_EVERY_CHIP
    return dtype in types if dtype else bool(types)


def _old_name(call: str) -> str:
    return _OLD_NAMES.get(call) or call.replace("vec_", "v", 1)
