"""TIK's names for the fields of instructions, so that messages speak of the arguments that users wrote."""

COMMON_SPELLING = {"repeat": "repeat_times", "dst_rep": "dst_rep_stride", "src_rep": "src_rep_stride"}
TWO_SOURCES = COMMON_SPELLING | {
    f"{operand}_{level}": f"{operand}_{level}_stride" for operand in ("dst", "src0", "src1") for level in ("blk", "rep")
}
ONE_SOURCE = TWO_SOURCES | {"src0": "src", "src0_blk": "src_blk_stride", "src0_rep": "src_rep_stride"}
