// The tilings of TopK, of padding and of the transpositions.
#include <algorithm>
#include <cstring>

#include "../runtime.h"
#include "npuviz/library/scratch_sizes.h"
#include "npuviz/library/tiling_functions.h"

using namespace npuviz;
using namespace npuviz::library;

namespace {

constexpr uint32_t C0 = 16, FRACTAL = C0 * C0, MAX_REPEATS = 255;

// Bit `first` of each of `count` records of `width` bits, in a mask of little-endian words.
void mark_records(void* mask, int count, int width, int first) {
    for (int bit = first; bit < count * width; bit += width) static_cast<uint8_t*>(mask)[bit / 8] |= 1 << bit % 8;
}

// Padding works in two halves of its scratch memory, each of whole tiles of 16 blocks.
template <class Tiling>
bool set_tiles(Tiling& tiling, uint32_t bytes, uint32_t size) {
    const uint32_t tiles = bytes / (2 * C0 * BLOCK_BYTES);
    if (tiles == 0) return false;
    tiling.tmpBuffer1BlockNum = tiles, tiling.tmpBuffer1RowNum = tiling.widthTiling = C0 * tiles;
    tiling.tmpBuffer2Offset = tiles * C0 * BLOCK_BYTES / size;
    return true;
}

void set_parameters(ConfusionTransposeTiling& tiling, std::initializer_list<uint32_t> values) {
    tiling = {};
    std::memcpy(static_cast<void*>(&tiling), values.begin(), values.size() * sizeof(uint32_t));
}

}  // namespace

namespace AscendC {

bool TopKTilingFunc(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t rows, int32_t k, uint32_t size,
                    bool has_indices, TopKMode mode, bool is_largest, TopkTiling& t) {
    t = {};
    if (size == 0) return false;
    const int32_t record = 8 / size, index = 4 / size;  // in elements
    t.allDataSize = inner * rows, t.kAlignFourBytes = round_up(k, 8);
    if (mode == TopKMode::TOPK_NORMAL) {
        t.innerDataSize = inner * record, t.tmpLocalSize = top_k_need(rows, inner, has_indices, mode, true).most / size;
        t.srcIndexOffset = has_indices ? 0 : 2 * t.innerDataSize;
        t.sortRepeat = inner / 32, t.mrgSortRepeat = t.copyUbToUbBlockCount = inner / 4;
        t.kAlignTwoBytes = round_up(k, 16), t.maskOffset = rows * (size == 2 ? t.kAlignTwoBytes : t.kAlignFourBytes);
        t.maskVreducev2FourBytes = 2 * k, t.maskVreducev2TwoBytes = 4 * k;
        t.mrgSortSrc1offset = t.mrgSortTwoQueueSrc1Offset = record;
        t.mrgSortSrc2offset = 2 * record, t.mrgSortSrc3offset = 3 * record;
        t.mrgFourQueueTailPara1 = 2 * inner, t.mrgFourQueueTailPara2 = index;
        return true;
    }
    t.innerDataSize = t.allDataSize * record, t.maskOffset = rows * k;
    t.topkMrgSrc1MaskSizeOffset = t.innerDataSize + (is_largest ? 0 : t.allDataSize);
    t.tmpLocalSize = t.topkMrgSrc1MaskSizeOffset + 2 * BLOCK_BYTES / size;
    if (!has_indices) t.topkNSmallSrcIndexOffset = t.tmpLocalSize, t.tmpLocalSize += t.allDataSize * index;
    const int kept = std::min(k, 32);
    char* const fields = reinterpret_cast<char*>(&t);
    mark_records(fields + offsetof(TopkTiling, vreduceIdxMask0), kept, 2, 1);
    if (size == 4) mark_records(fields + offsetof(TopkTiling, vreduceValMask0), kept, 2, 0);
    if (size != 4) mark_records(fields + offsetof(TopkTiling, vreducehalfValMask0), kept, 4, 0);
    return true;
}

void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, uint32_t bytes, uint32_t size, PadTiling& t) {
    constexpr uint32_t BROADCAST_REPEATS = 254;
    const Table x = table_of(shape, size);
    const uint32_t per_block = BLOCK_BYTES / x.size, count = x.rows * x.columns;
    t = {};
    t.srcHeight = x.rows, t.srcWidth = x.columns, t.srcOriWidth = table_of(original, size).columns;
    t.widthWithoutLastBlock = t.srcWidth - per_block, t.blocksPerRow = t.srcWidth / per_block;
    t.heightTiling = MAX_REPEATS, t.heightFractal = x.rows / MAX_REPEATS, t.heightFractalTail = x.rows % MAX_REPEATS;
    t.mainLoopOffset = MAX_REPEATS * t.srcWidth;
    t.tailBlockOffset = t.heightFractal * t.mainLoopOffset + t.widthWithoutLastBlock;
    if (!set_tiles(t, bytes, x.size)) return;
    t.widthFractal = t.srcWidth / t.widthTiling, t.widthFractalTail = t.srcWidth % t.widthTiling;
    t.widthFractalTailAlingned = round_up(t.widthFractalTail, per_block);
    t.brcbTiling = t.widthTiling, t.brcbFractal = count / t.brcbTiling, t.brcbFractalTail = count % t.brcbTiling;
    const uint32_t repeats = t.brcbTiling / 8, last_repeats = t.brcbFractalTail / 8;
    t.maxRepeatTimes = BROADCAST_REPEATS;
    t.brcbTilingRepeatTimes = repeats / BROADCAST_REPEATS, t.brcbTilingRepeatTimesTail = repeats % BROADCAST_REPEATS;
    t.brcbFractalTailRepeatTimes = last_repeats / BROADCAST_REPEATS;
    t.brcbFractalTailRepeatTimesTail = last_repeats % BROADCAST_REPEATS;
}

void UnPadTilingFunc(const ge::Shape& shape, uint32_t bytes, uint32_t size, UnPadTiling& t) {
    const Table x = table_of(shape, size);
    t = {};
    t.srcHeight = x.rows, t.srcWidth = x.columns;
    if (!set_tiles(t, bytes, x.size)) return;
    t.widthFractal = ceil_div(t.srcWidth, t.widthTiling);
    t.widthFractalTail = t.srcWidth - (t.widthFractal - 1) * t.widthTiling;
}

void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& shape, uint32_t, uint32_t size, ConfusionTransposeTiling& t) {
    const uint32_t block = BLOCK_BYTES / table_of(shape, size).size, height = shape.GetDim(0), width = shape.GetDim(1);
    set_parameters(t, {block, height, width, height / C0, height, width / block});
}

// A shape is [batches, heads, length, depth]. The numbered parameters mean something else for each type.
void GetTransposeTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size, uint32_t type,
                            ConfusionTransposeTiling& t) {
    const uint32_t block = BLOCK_BYTES / table_of(shape, size).size, per_side = C0 / block;
    const uint32_t b = shape.GetDim(0), n = shape.GetDim(1), depth = shape.GetDim(3), width = n * depth;
    const uint32_t s = round_up(shape.GetDim(2), C0), d = round_up(depth, C0), h = round_up(width, C0);  // padded
    const uint32_t apart = n * d * s, joined = h * s, strip = s * C0;                                    // elements
    const uint32_t room = bytes / (BLOCK_BYTES / block) / FRACTAL * FRACTAL, rounds = room ? strip / room : 0;
    switch (type) {
        case 1:
        case 2:
            return set_parameters(t, {block, b, n, d, s, d / C0, room, room / C0, strip, rounds, strip - rounds * room,
                                      s * d, apart, n * d, n * C0, room / C0 * rounds * n * d});
        case 3:
            return set_parameters(t, {block, b, n, depth, per_side, width, h / C0, s / C0, h, s, d / C0, d, d - depth,
                                      strip, n * d / C0, apart, joined});
        case 4:
            return set_parameters(t, {block, b, n, depth, width, h / C0, s / C0, d / C0, d, d - depth, strip,
                                      n * d / C0, s * d, d * C0, d * block, apart, joined, per_side});
        case 5:
        case 6:
            return set_parameters(t, {block, b, n, depth, width, h / C0, s / C0, d / C0, h, strip, h * C0, h * block,
                                      apart, joined, per_side});
        default: return GetConfusionTransposeOnlyTilingInfo(shape, bytes, size, t);
    }
}

void GetConfusionTransposeTilingInfo(const ge::Shape& shape, uint32_t bytes, uint32_t size, uint32_t type,
                                     ConfusionTransposeTiling& tiling) {
    GetTransposeTilingInfo(shape, bytes, size, type, tiling);
}

}  // namespace AscendC
