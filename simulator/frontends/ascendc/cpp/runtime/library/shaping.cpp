// Broadcasts, padding, changes of layout, fills and filters.
#include <algorithm>

#include "routine.h"

namespace npuviz::library {
namespace {

constexpr int64_t C0 = 16;

// How a tensor holds [batch, head, sequence, depth]; in some, head and depth are one axis.
enum class Arrangement { HEADS_NZ, HEADS_ND, SEQUENCE_NZ, SEQUENCE_ND, JOINED_NZ, JOINED_ND };

struct Heads {
    int64_t batches, heads, length, depth;

    int64_t index(Arrangement arrangement, int64_t batch, int64_t head, int64_t position, int64_t column) const {
        const int64_t padded = round_up(depth, C0), joined = round_up(heads * depth, C0);
        const int64_t padded_heads = round_up(heads, C0), across = head * depth + column;
        const auto nz = [](int64_t rows, int64_t row, int64_t at) { return (at / C0 * rows + row) * C0 + at % C0; };
        switch (arrangement) {
            case Arrangement::HEADS_NZ: return (batch * heads + head) * length * padded + nz(length, position, column);
            case Arrangement::HEADS_ND: return ((batch * heads + head) * length + position) * padded + column;
            case Arrangement::SEQUENCE_NZ:
                return (batch * length + position) * padded_heads * padded + nz(padded_heads, head, column);
            case Arrangement::SEQUENCE_ND: return ((batch * length + position) * heads + head) * padded + column;
            case Arrangement::JOINED_NZ: return batch * length * joined + nz(length, position, across);
            default: return (batch * length + position) * joined + across;
        }
    }
};

void rearrange_heads(const View& dst, Arrangement to, const View& src, Arrangement from, const Heads& shape) {
    const bool is_joined = from >= Arrangement::JOINED_NZ || to >= Arrangement::JOINED_NZ;
    for (int64_t matrix = 0; matrix < shape.batches * shape.heads; ++matrix) {
        const int64_t batch = matrix / shape.heads, head = matrix % shape.heads;
        for (int64_t column = 0, run = 0; column < shape.depth; column += run) {
            run = std::min(C0 - column % C0, shape.depth - column);
            if (is_joined) run = std::min(run, C0 - (head * shape.depth + column) % C0);
            const auto strip = [&](const View& view, Arrangement arrangement) {
                const int64_t start = shape.index(arrangement, batch, head, 0, column);
                return rows_of(view.at(start), shape.index(arrangement, batch, head, 1, column) - start);
            };
            Rows{shape.length, run}.copy(strip(dst, to), strip(src, from));
        }
    }
}

void check_stretch(int rank, int axis, const uint32_t dst_shape[], const uint32_t src_shape[]) {
    for (int index = 0; index < rank; ++index) {
        const uint32_t source = src_shape[index], target = dst_shape[index];
        if (source == target) continue;
        if (source != 1) {
            report_error("illegal-operand",
                         {"vector.cannot-stretch", {{"axis", index}, {"source", source}, {"target", target}}});
        } else if (index != axis) {
            report_error("illegal-operand", {"vector.other-axis", {{"axis", axis}, {"stretched", index}}});
        }
    }
}

}  // namespace

void broadcast(const View& dst, const View& src, const View& tmp, int rank, int axis, const uint32_t dst_shape[],
               const uint32_t src_shape[]) {
    check_operands({dst, src}, types(dst.dtype));
    if (rank != 1 && rank != 2) unsupported("a dim other than 1 or 2");
    const int64_t rows = rank == 2 ? dst_shape[0] : 1, columns = dst_shape[rank - 1];
    const int64_t stated = int64_t{src_shape[0]} * (rank == 2 ? src_shape[1] : 1);
    const bool copies = stated == rows * columns;
    if (!copies && stated != 1) check_stretch(rank, axis, dst_shape, src_shape);
    // Beyond its size, the source's shape is not looked at: the axis and the destination say what is read.
    const bool repeats_rows = rows == 1 || stated == 1 || (!copies && axis == 0);
    const int64_t src_columns = copies || (stated != 1 && axis == 0) ? columns : 1;
    if (axis == 0 && repeats_rows && rows > 1 && src_columns > 1) check_pitch(src, src_columns, "srcShape[1]");
    const int64_t src_rows = repeats_rows ? 1 : rows, given = src_rows * src_columns,
                  pitch = round_up(columns, per_block(dst));
    const Need need = broadcast_need({rows, columns, size_of(dst.dtype)}, src_rows, src_columns);
    Routine routine{tmp, {span_of(src, given), span_of(dst, rows * columns)}};
    routine.take(need, need.most);
    const bool is_plain = given == 1 || given == rows * columns;
    routine.cycles = cycles_of(is_plain       ? Cost::COPY
                               : repeats_rows ? Cost::BROADCAST_ROW
                                              : Cost::BROADCAST_COLUMN,
                               {rows, pitch, columns, dst.dtype});
    if (given == 1 && rows * columns > 1) routine.scalar_unit = Routine::READS_AND_RELEASES;
    routine.run([&] {
        Rows{rows, columns}.copy(rows_of(dst, columns), {src, repeats_rows ? 0 : src_columns, 0, src_columns != 1});
    });
}

void pad(const View& dst, const View& src, const View& tmp, AscendC::PadParams params, const PadTiling& tiling) {
    check_operands({dst, src}, vec::ANY_16_OR_32_BITS);
    const int64_t rows = tiling.srcHeight, pitch = round_up(tiling.srcWidth, per_block(src));
    const bool is_aligned = pitch == tiling.srcWidth;
    const int64_t left = is_aligned ? 0 : params.leftPad, kept = is_aligned ? tiling.srcOriWidth : tiling.srcWidth;
    if (left + kept + params.rightPad > pitch) {
        report_error("illegal-operand",
                     {"vector.padded-too-far",
                      {{"length", static_cast<int>(left + kept + params.rightPad)}, {"end", static_cast<int>(pitch)}}});
    }
    const Strided padded = rows_of(dst, pitch), value = per_row(params.padValue);
    Routine routine{tmp, {span_of(src, rows * tiling.srcWidth), span_of(dst, rows * pitch)}};
    if (!is_aligned) routine.take(pad_need(rows * pitch), BLOCK_BYTES * rows * tiling.srcWidth);
    routine.cycles = cycles_of(is_aligned ? Cost::PAD : Cost::RAGGED_PAD, {rows, pitch, pitch, src.dtype}) -
                     LATENCY;  // the padding waits for the copy
    routine.run([&] {
        Rows{rows, is_aligned ? pitch : kept}.copy(padded.at(left), rows_of(src, tiling.srcWidth));
        if (left) Rows{rows, left}.copy(padded, value);
        if (params.rightPad) Rows{rows, params.rightPad}.copy(padded.at(left + kept), value);
    });
    // The mask is left on one block: on its padding, or on all of it.
    const int64_t lanes = is_aligned ? params.rightPad : per_block(src), first = is_aligned ? kept % per_block(src) : 0;
    if (lanes > 0 && first + lanes < 64) vec::set_mask_bits(0, ((1ull << lanes) - 1) << first);
}

void unpad(const View& dst, const View& src, AscendC::UnPadParams params, const UnPadTiling& tiling) {
    check_operands({dst, src}, vec::ANY_16_OR_32_BITS);
    check_pitch(src, tiling.srcWidth, "width");
    const int64_t kept = int64_t{tiling.srcWidth} - params.rightPad;
    Routine routine;
    routine.cycles = cycles_of(Cost::UNPAD, {tiling.srcHeight, tiling.srcWidth, tiling.srcWidth, src.dtype});
    routine.run([&] { Rows{tiling.srcHeight, kept}.copy(rows_of(dst, kept), rows_of(src, tiling.srcWidth)); });
}

void transpose(const View& dst, const View& src, const View& tmp, int type, const ConfusionTransposeTiling& tiling) {
    constexpr int MATRIX = 7;
    constexpr struct {
        Arrangement from, to;
    } TYPES[] = {{Arrangement::HEADS_NZ, Arrangement::SEQUENCE_ND}, {Arrangement::HEADS_NZ, Arrangement::SEQUENCE_NZ},
                 {Arrangement::JOINED_NZ, Arrangement::HEADS_NZ},   {Arrangement::JOINED_NZ, Arrangement::HEADS_ND},
                 {Arrangement::HEADS_NZ, Arrangement::JOINED_ND},   {Arrangement::HEADS_NZ, Arrangement::JOINED_NZ}};
    check_operands({dst, src}, vec::ANY_16_OR_32_BITS);
    if (type < 1 || type > MATRIX) unsupported("this TransposeType");
    Routine routine{tmp};
    routine.keeps_mask = type != 2;
    if (type == MATRIX) {
        const int64_t height = tiling.param1, width = tiling.param2;
        routine.cycles = cycles_of(Cost::TRANSPOSE, {height, width, width, src.dtype});
        return routine.run([&] { Rows{height, width}.copy({dst, 1, 0, height}, rows_of(src, width)); });
    }
    const int64_t length = type <= 2 ? tiling.param4 : C0 * (type == 3 ? tiling.param7 : tiling.param6);
    const Heads shape{tiling.param1, tiling.param2, length, tiling.param3};
    const Need need = transpose_need(type, length, size_of(src.dtype));
    routine.take(need, type <= 2 ? BLOCK_BYTES : need.least), routine.advised_bytes = need.least;
    const int64_t width = shape.heads * round_up(shape.depth, C0);
    routine.cycles = shape.batches * cycles_of(type <= 2 ? Cost::SWAP_HEADS : Cost::REGROUP_HEADS,
                                               {length, width, width, src.dtype, length, type % 2 == 0});
    routine.run([&] { rearrange_heads(dst, TYPES[type - 1].to, src, TYPES[type - 1].from, shape); });
}

void convert_format(const View& dst, const View& src, const View& tmp, AscendC::TransDataConfig formats,
                    const int64_t ncdhw[]) {
    using AscendC::DataFormat;
    check_operands({dst, src}, vec::ANY_16_BITS);
    const bool packs = formats.srcFormat == DataFormat::NCDHW;
    const DataFormat format = packs ? formats.dstFormat : formats.srcFormat;
    const bool is_fractal = format == DataFormat::FRACTAL_Z_3D;
    if ((!is_fractal && format != DataFormat::NDC1HWC0) || (!packs && formats.dstFormat != DataFormat::NCDHW)) {
        unsupported("this pair of formats");
    }
    const int64_t samples = ncdhw[0], channels = ncdhw[1], depth = ncdhw[2], area = ncdhw[3] * ncdhw[4];
    const int64_t plane = round_up(area, C0), strips = ceil_div(channels, C0);
    const int64_t point = is_fractal ? round_up(samples, C0) * C0 : C0;  // in the packed form, from pixel to pixel
    const int64_t sample = is_fractal ? C0 : depth * strips * area * C0;
    const Need need = format_need(formats, ncdhw);
    Routine routine{tmp};
    routine.take(need, need.most);
    // Each element is transposed into scratch memory, and copied from there.
    const int64_t planes = (is_fractal ? round_up(samples, C0) : samples) * depth * strips * C0;
    routine.cycles = 2 * cycles_of(Cost::TRANSPOSE, {planes, plane, plane, src.dtype});
    routine.run([&] {
        if (packs && (channels % C0 || (is_fractal && samples % C0))) {
            Rows{1, is_fractal ? depth * strips * area * point : samples * sample}.copy(per_column(dst), 0);
        }
        for (int64_t slice = 0; slice < depth * strips; ++slice) {
            const int64_t first_channel = slice % strips * C0;
            const Strided plain{(packs ? src : dst).at((first_channel * depth + slice / strips) * plane),
                                channels * depth * plane, depth * plane, 1};
            const Strided packed{(packs ? dst : src).at(slice * area * point), sample, 1, point};
            const Rows rows{samples, area, std::min(C0, channels - first_channel)};
            rows.copy(packs ? packed : plain, packs ? plain : packed);
        }
    });
}

void fill_global(const View& dst, int64_t count, int64_t bits) {
    constexpr int64_t MOST_BYTES = 32 << 10;
    if (is_cube_core() || count <= 0) return;
    const int64_t bytes = bytes_of(dst.dtype, count);
    const View pattern = free_memory(BLOCK_BYTES, std::min(bytes, MOST_BYTES)).as(dst.dtype);
    const int64_t piece = std::min(bytes, bytes_left(pattern));
    Input value(bits);
    value.view.dtype = dst.dtype;

    hand_over(PIPE_MTE3, PIPE_V);  // an earlier fill may still be reading the pattern
    Rows{1, piece / size_of(dst.dtype)}.copy(per_column(pattern), per_row(value));
    hand_over(PIPE_V, PIPE_MTE3);
    for (int64_t done = 0; done < bytes; done += piece) {
        op::CopyOut copy;
        copy.dst = dst.at_byte(done), copy.src = pattern, copy.bursts = 1;
        copy.burst_bytes = std::min(piece, bytes - done);
        emit(copy);
    }
    barrier(PIPE_MTE3);
}

void select_by_mask(const View& dst, Input if_clear, Input if_set, const View& mask, const View& tmp,
                    AscendC::SelectWithBytesMaskShapeInfo shape) {
    check_operands({dst, if_clear.view, if_set.view, mask});
    const int64_t pitch = shape.srcLastAxis;
    check_pitch(dst, pitch, "srcLastAxis");
    const int64_t count = shape.firstAxis * pitch;
    Routine routine{tmp, {span_of(if_clear.view, count), span_of(if_set.view, count), span_of(dst, count)}};
    routine.take(select_need(count, 0), 2 * count);
    routine.cycles = cycles_of(Cost::SELECT, {shape.firstAxis, pitch, pitch, dst.dtype});
    routine.run([&] {
        Rows{shape.firstAxis, pitch}.set(
            rows_of(dst, pitch), Formula::SELECT,
            {rows_of(if_clear, pitch), rows_of(if_set, pitch), rows_of(mask, shape.maskLastAxis)});
    });
}

void drop_out(const View& dst, const View& src, const View& mask, const View& tmp, float keep_probability,
              AscendC::DropOutShapeInfo shape, int mode) {
    constexpr int INFERRED = 0;
    check_operands({dst, src, mask});
    const int64_t pitch = shape.srcLastAxis, mask_pitch = shape.maskLastAxis;
    const bool has_bits = mode == INFERRED ? mask_pitch < pitch : mode >= int{AscendC::DROPOUT_MODE_BIT_ALIGN};
    constexpr int64_t PER_BYTE = 8;
    const int64_t count = shape.firstAxis * pitch;
    Routine routine{tmp, {span_of(src, count), span_of(dst, count)}};
    routine.take(drop_out_need(count), has_bits ? vec::REPEAT_BYTES : 2 * count);
    routine.cycles = cycles_of(Cost::DROP_OUT, {shape.firstAxis, pitch, pitch, dst.dtype, shape.firstAxis, has_bits});
    if (!has_bits) routine.precision = dst.dtype;
    routine.run([&] {
        if (!has_bits) {  // a byte is a factor
            return Rows{shape.firstAxis, pitch}.set(
                rows_of(dst, pitch), Formula::NORMALISE,
                {rows_of(src, pitch), 0, rows_of(mask, mask_pitch), 1 / keep_probability, -0.0f});
        }
        Rows{shape.firstAxis, PER_BYTE, pitch / PER_BYTE}.set(
            {dst, pitch, PER_BYTE, 1}, Formula::KEEP_BY_BIT,
            {{src, pitch, PER_BYTE, 1}, {mask, mask_pitch, 1, 0}, 1 / keep_probability});
    });
}

}  // namespace npuviz::library
