// The choice of a tiling: each core's share, the base block, and what L1 holds. The limits are the vendor's. The search
// is our own, with its costs set so that it mostly gives the vendor's answers, tails and all.
#include <algorithm>
#include <tuple>
#include <vector>

#include "cube/cube.h"
#include "npuviz/matmul/host_tiling.h"

namespace npuviz {
namespace {

constexpr int64_t L1_RESERVED_BYTES = 256;
constexpr int64_t LONG_ROW = 16;        // fractals: rows of this length load at full speed, and fill the bias table
constexpr int64_t LARGE_SHARE = 26214;  // elements of C for each core, from which all cores are used
constexpr int64_t ALIGNED_ROW_BITS = 2048;

struct Extent {
    int64_t m, n, k;

    int64_t volume() const { return m * n * k; }
};

bool is_power_of_two(int64_t count) { return (count & (count - 1)) == 0; }
int64_t fewest_equal_parts(int64_t length, int64_t most) {
    for (int64_t parts = 2; parts <= most; ++parts) {
        if (length % parts == 0) return parts;
    }
    return 1;
}
bool is_in_l1(const TilingRequest::Matrix& matrix) { return matrix.position == AscendC::TPosition::TSCM; }

// Sizes count fractals, except in `size` and in the tiling.
class Search {
public:
    Search(const TilingRequest& request, const Extent& size, TCubeTiling& tiling)
        : request(request),
          size(size),
          tiling(tiling),
          bits(bits_in(request.a.dtype)),
          c0(8 * BLOCK_BYTES / bits),
          whole{ceil_div(size.m, 16), ceil_div(size.n, 16), ceil_div(size.k, c0)} {}

    bool run(int64_t cores) {
        // Without SetShape, several cores get the usual base block, and L1 is halved between A and B.
        is_usual = cores > 1 && !request.splits_k && request.m.size < 0 && request.n.size < 0;
        is_large = size.m >= 128 && size.m * size.n > LARGE_SHARE * cores;
        share_out(cores == 1 ? Extent{1, 1, 1} : is_usual ? usual_split(cores) : split(cores));
        if (!(is_usual ? take_usual_base() : choose_base())) return false;
        tiling.baseM = 16 * base.m, tiling.baseN = 16 * base.n, tiling.baseK = c0 * base.k;
        tiling.dbL0A = 2 * base.m * base.k <= l0_room ? 2 : 1, tiling.dbL0B = 2 * base.n * base.k <= l0_room ? 2 : 1;
        tiling.dbL0C = 1, tiling.shareL0CSize = 4 * tiling.baseM * tiling.baseN;
        fill_l1();
        choose_order();
        return tiling.shareL1Size <= l1_room(request);
    }

private:
    std::vector<int64_t> ways_to_cut(int64_t length, int64_t other, int64_t cores) const {
        const double square = __builtin_sqrt(double(length) / other * cores);  // gives square shares
        const int64_t above = __builtin_ceil(square), below = cores / int64_t(__builtin_ceil(cores / square));
        std::vector<int64_t> ways;
        for (int64_t parts = 1; parts <= std::min(cores, length); ++parts) {
            const bool is_round = length >= 16 && is_power_of_two(parts);
            if (length % parts == 0 || cores % parts == 0 || is_round || parts == above || parts == below) {
                ways.push_back(parts);
            }
        }
        return ways;
    }

    int64_t products_in(const Extent& part) const {
        const int64_t m = std::min({part.m, l0c_fractals / std::min(part.n, LONG_ROW), l0_room / 2});
        const int64_t n = std::min({part.n, l0c_fractals / m, l0_room / 2});
        return ceil_div(part.m, m) * ceil_div(part.n, n) * ceil_div(part.k, l0_room / 2 / std::max(m, n));
    }

    // Long rows come first, then the fewest products on a core, the most cores, and the least to load.
    // Short rows leave none worth keeping long. If all are short, it is the finest cut along N, and then along M.
    Extent split(int64_t cores) const {
        Extent best{1, 1, 1};
        const bool is_tiny = whole.m * whole.n <= cores && std::max(whole.m, whole.n) * whole.k <= l0_room;
        if (is_tiny) return {1, 1, request.splits_k && whole.k > 32 ? fewest_equal_parts(whole.k, cores) : 1};
        const bool has_short_rows =
            (!request.b.transposed && whole.n < LONG_ROW) || (request.a.transposed && whole.m < LONG_ROW);
        const bool has_long_rows =
            (!request.b.transposed && whole.n >= LONG_ROW) || (request.a.transposed && whole.m >= LONG_ROW);
        using Cost = std::tuple<bool, int64_t, int64_t, int64_t>;
        Cost least{true, INT64_MAX, 0, 0};
        for (const int64_t n : ways_to_cut(whole.n, whole.m, cores)) {
            for (const int64_t m : ways_to_cut(whole.m, whole.n, cores)) {
                for (const int64_t k : ways_to_cut(whole.k, whole.k, request.splits_k ? cores : 1)) {
                    if (m * n * k > cores) continue;
                    const Extent part{ceil_div(whole.m, m), ceil_div(whole.n, n), ceil_div(whole.k, k)};
                    if ((m > 1 && 16 * part.m < request.m.base) || (n > 1 && 16 * part.n < request.n.base)) continue;
                    const bool cuts_rows = (!request.b.transposed && whole.n >= LONG_ROW && part.n < LONG_ROW) ||
                                           (request.a.transposed && whole.m >= LONG_ROW && part.m < LONG_ROW);
                    const bool stays_in_l1 = (part.m + part.n) * part.k * FRACTAL_BYTES <= l1_room(request);
                    const int64_t loaded = stays_in_l1 ? (whole.m * n + whole.n * m) * part.k : INT64_MAX;
                    const Cost cost = has_short_rows && !has_long_rows
                                          ? Cost{false, -n, -m, -k}
                                          : Cost{(cuts_rows && !has_short_rows) || m * n * k == 1, products_in(part),
                                                 -m * n * k, loaded};
                    if (cost >= least) continue;
                    least = cost;
                    best = {ceil_div(whole.m, part.m), ceil_div(whole.n, part.n), ceil_div(whole.k, part.k)};
                }
            }
        }
        return best;
    }

    // A share is rounded up to whole aligned rows only if that leaves work for the last core.
    int64_t aligned_share(int64_t length, int64_t parts) const {
        const int64_t plain = ceil_div(length, parts), aligned = round_up(plain, ALIGNED_ROW_BITS / bits);
        return parts > 1 && aligned < ceil_div(length, parts - 1) ? aligned : plain;
    }

    // The least to load: for each product if C is large, and else for each core.
    Extent usual_split(int64_t cores) const {
        if (!is_large && size.m <= 128 && size.n >= 128 * cores) return {1, cores, 1};
        if (!is_large && size.n <= 256 && size.m >= 128 * cores) return {cores, 1, 1};
        const int64_t unit = ALIGNED_ROW_BITS / bits;
        Extent best{1, 1, 1};
        std::tuple<double, int64_t> least{1e300, 0};
        for (int64_t m = 1; m <= cores; ++m) {
            for (int64_t n = 1; m * n <= cores; ++n) {
                if (is_large && m * n != cores) continue;
                const bool aligns_m = request.a.transposed && size.m % unit == 0;
                const bool aligns_n = !request.b.transposed && size.n % unit == 0;
                const int64_t rows = aligns_m ? aligned_share(size.m, m) : ceil_div(size.m, m);
                const int64_t columns = aligns_n ? aligned_share(size.n, n) : ceil_div(size.n, n);
                const int64_t slow_a = aligns_m && rows % unit ? 4 : 1, slow_b = aligns_n && columns % unit ? 4 : 1;
                const double of_a = rows * ceil_div(columns, 256), of_b = columns * ceil_div(rows, 128);
                const double loaded = is_large ? (of_a + of_b) * std::min<int64_t>(slow_a * slow_b, 2) / rows / columns
                                               : of_a * slow_a + of_b * slow_b;
                const std::tuple cost{loaded, m + 2 * n};
                if (cost < least) least = cost, best = {m, n, 1};
            }
        }
        return best;
    }

    void share_out(const Extent& parts) {
        tiling.usedCoreNum = parts.volume();
        share = {ceil_div(whole.m, parts.m), ceil_div(whole.n, parts.n), ceil_div(whole.k, parts.k)};
        const bool has_nz_result = request.c.format == CubeFormat::NZ;
        const bool aligns = is_usual || request.a.format == CubeFormat::NZ || request.b.format == CubeFormat::NZ;
        const int64_t rows = ceil_div(size.m, parts.m), columns = ceil_div(size.n, parts.n);
        const bool mostly_writes = 2 * rows * columns * bits_in(request.c.dtype) > (rows + columns) * size.k * bits;
        const auto length = [&](int64_t exact, int64_t count, bool is_aligned) {
            if (parts.volume() == 1) return exact;
            const int64_t padded = round_up(exact, 16);
            return is_aligned || has_nz_result ? aligned_share(padded, count) : ceil_div(padded, count);
        };
        tiling.singleCoreM = length(size.m, parts.m, aligns && request.a.transposed);
        tiling.singleCoreN = length(size.n, parts.n, aligns && (!request.b.transposed || mostly_writes));
        tiling.singleCoreK = parts.k > 1 ? share.k * c0 : size.k;
    }

    bool take_usual_base() {
        const bool are_both_transposed = request.a.transposed && request.b.transposed && is_large;
        base = are_both_transposed ? Extent{16, 8, 4} : Extent{8, 16, 4};
        if (request.m.base > 0) base.m = request.m.base / 16;
        if (request.n.base > 0) base.n = request.n.base / 16;
        if (!is_large) base.m = std::min(base.m, share.m), base.n = std::min(base.n, ceil_div(tiling.singleCoreN, 16));
        if (base.m * base.n > l0c_fractals) return choose_base();
        const int64_t deepest = std::max<int64_t>(l0_room / 2 / std::max(base.m, base.n), 1);
        base.k = std::min(deepest, is_large ? base.k : whole.k);
        return true;
    }

    // What divides the share, or else a power of two.
    static std::vector<int64_t> lengths_within(int64_t share, int64_t fixed, int64_t most, int64_t unit) {
        if (fixed > 0) return fixed / 16 <= round_up(share, unit) ? std::vector{fixed / 16} : std::vector<int64_t>{};
        std::vector<int64_t> lengths;
        for (int64_t length = std::min(round_up(share, unit), most); length > 0; --length) {
            if (length % unit == 0 && (round_up(share, unit) % length == 0 || is_power_of_two(length))) {
                lengths.push_back(length);
            }
        }
        return lengths;
    }

    int64_t loaded_with(const Extent& block) const {
        const int64_t of_a = ceil_div(share.n, block.n) * share.m, of_b = ceil_div(share.m, block.m) * share.n;
        if (std::min(share.m, share.n) * share.k <= l0_room) return share.m + share.n;
        return block.k >= share.k ? std::min(of_a + share.n, of_b + share.m) : of_a + of_b;
    }

    // Long rows come first, then the least to load into L0, and the largest block.
    bool choose_base() {
        const int64_t unit_m = bits <= 8 && request.a.transposed ? 2 : 1, unit_n = bits <= 8 ? 2 : 1;
        const int64_t unit_k = bits == 32 && (request.a.transposed || !request.b.transposed) ? 2 : 1;
        const int64_t long_row = bits == 32 ? LONG_ROW / 2 : LONG_ROW, widest = tiling.isBias ? LONG_ROW : l0_room / 2;
        std::tuple<bool, int64_t, int64_t, int64_t, int64_t> least{true, INT64_MAX, 0, 0, 0};
        for (const int64_t m : lengths_within(share.m, request.m.base, l0_room / 2, unit_m)) {
            for (const int64_t n : lengths_within(share.n, request.n.base, widest, unit_n)) {
                if (m * n > l0c_fractals) continue;
                const int64_t deepest = std::max<int64_t>(l0_room / 2 / std::max(m, n), unit_k);
                for (const int64_t k : lengths_within(share.k, -1, deepest, unit_k)) {
                    if (l1_bytes(m * k, n * k, n) > l1_room(request)) continue;
                    const Extent block{m, n, k};
                    const std::tuple cost{share.n >= long_row && n < long_row, loaded_with(block), -block.volume(),
                                          m + n + k, -n};
                    if (cost < least) least = cost, base = block;
                }
            }
        }
        return base.k > 0;
    }

    int64_t l1_bytes(int64_t of_a, int64_t of_b, int64_t base_n) const {
        const int64_t bias_bytes = tiling.isBias && !is_in_l1(request.bias) ? bits_in(request.bias.dtype) / 8 : 0;
        return (of_a * !is_in_l1(request.a) + of_b * !is_in_l1(request.b)) * FRACTAL_BYTES + 16 * base_n * bias_bytes;
    }

    // Both shares whole, if they fit. Otherwise each operand has two panels, in half of the room.
    void fill_l1() {
        const Extent blocks{ceil_div(share.m, base.m), ceil_div(share.n, base.n), ceil_div(share.k, base.k)};
        const int64_t of_a = base.m * base.k, of_b = base.n * base.k;
        const int64_t room = l1_room(request) - (request.has_column_scales ? 16 * base.n * sizeof(uint64_t) : 0);
        const auto fits = [&](int64_t a, int64_t b) { return l1_bytes(a * of_a, b * of_b, base.n) <= room; };
        if (!is_usual && fits(blocks.m * blocks.k, blocks.n * blocks.k)) {
            tiling.stepM = blocks.m, tiling.stepN = blocks.n, tiling.stepKa = tiling.stepKb = blocks.k;
            tiling.depthA1 = blocks.m * blocks.k, tiling.depthB1 = blocks.n * blocks.k;
        } else {
            const int64_t quarter = (room + L1_RESERVED_BYTES) / 4 / FRACTAL_BYTES;
            int64_t a = std::max<int64_t>(quarter / of_a, 1), b = std::max<int64_t>(quarter / of_b, 1);
            if (!is_usual) a = std::min(a, blocks.k), b = std::min(b, blocks.k);
            while (!fits(2 * a, 2 * b) && a + b > 2) {
                int64_t& halved = (is_usual && base.m <= base.n && a > 1) || b == 1 ? a : b;
                halved /= 2;
            }
            a >= b ? a -= a % b : b -= b % a;
            const int copies = fits(2 * a, 2 * b) ? 2 : 1;
            tiling.stepM = tiling.stepN = 1, tiling.stepKa = a, tiling.stepKb = b;
            tiling.depthA1 = copies * a, tiling.depthB1 = copies * b;
        }
        tiling.shareL1Size = l1_bytes(tiling.depthA1 * of_a, tiling.depthB1 * of_b, base.n);
    }

    // An operand that has all of K in L1 stays there while the other goes by.
    void choose_order() {
        const int64_t m = tiling.singleCoreM, n = tiling.singleCoreN;
        const bool keeps_a = tiling.stepKa * base.k >= share.k, keeps_b = tiling.stepKb * base.k >= share.k;
        const int64_t turns_m = ceil_div(m, tiling.stepM * tiling.baseM),
                      turns_n = ceil_div(n, tiling.stepN * tiling.baseN);
        tiling.iterateOrder = keeps_a && (!keeps_b || m + n * turns_m < n + m * turns_n);
        if (request.traverse != matmul_tiling::MatrixTraverse::NOSET) tiling.iterateOrder = int(request.traverse) - 1;
    }

    const TilingRequest& request;
    const Extent size;
    TCubeTiling& tiling;
    const int64_t bits, c0;
    const Extent whole;
    const int64_t l0_room = std::min(capacity_of(Buffer::L0A), capacity_of(Buffer::L0B)) / FRACTAL_BYTES;
    const int64_t l0c_fractals = std::max<int64_t>(l0c_room(request) / (2 * FRACTAL_BYTES), 1);
    Extent share{}, base{};
    bool is_usual = false, is_large = false;
};

// A fixed baseK is held to L0's size, and then the search takes no notice of it.
bool fixed_sizes_fit(const TilingRequest& request) {
    const int64_t m = std::max(request.m.base, 16), n = std::max(request.n.base, 16);
    const int64_t k_bytes = std::max(request.k.base * bits_in(request.a.dtype) / 8, BLOCK_BYTES);
    return 4 * m * n <= l0c_room(request) && m * k_bytes <= capacity_of(Buffer::L0A) &&
           n * k_bytes <= capacity_of(Buffer::L0B) && !(request.given.isBias && n > 16 * LONG_ROW);
}

// In the layouts other than NORMAL, all of a batch's operands are in L1 at once.
bool batch_fits(const TilingRequest& request, const TCubeTiling& t) {
    const int64_t each = (int64_t{t.singleCoreM} + t.singleCoreN) * t.singleCoreK + t.isBias * t.singleCoreN;
    return request.is_plain_batch || double(each) * t.BatchNum * bits_in(request.a.dtype) / 8 <= l1_room(request);
}

}  // namespace

int64_t bits_in(matmul_tiling::DataType dtype) {
    using matmul_tiling::DataType;
    switch (dtype) {
        case DataType::DT_INT4: return 4;
        case DataType::DT_INT8:
        case DataType::DT_UINT8: return 8;
        case DataType::DT_FLOAT:
        case DataType::DT_INT32:
        case DataType::DT_UINT32: return 32;
        default: return 16;
    }
}

int64_t l1_room(const TilingRequest& request) {
    return request.l1_bytes < 0 ? capacity_of(Buffer::L1) - L1_RESERVED_BYTES : request.l1_bytes;
}

int64_t l0c_room(const TilingRequest& request) {
    return request.l0c_bytes < 0 ? capacity_of(Buffer::L0C) : request.l0c_bytes;
}

bool find_tiling(const TilingRequest& request, TCubeTiling& tiling) {
    tiling = request.given;
    tiling.batchM = tiling.batchN = tiling.singleBatchM = tiling.singleBatchN = 1;
    const auto length = [](const TilingRequest::Axis& axis, int32_t whole) {
        return axis.single > 0 ? axis.single : axis.size != -1 ? axis.size : whole;
    };
    const Extent size{length(request.m, tiling.M), length(request.n, tiling.N), length(request.k, tiling.Ka)};
    if (std::min({size.m, size.n, size.k, int64_t{request.cores}}) <= 0 || !fixed_sizes_fit(request)) return false;
    const bool has_own_shares = std::max({request.m.single, request.n.single, request.k.single}) > 0;
    if (!Search(request, size, tiling).run(has_own_shares ? 1 : request.cores)) return false;
    if (has_own_shares) tiling.usedCoreNum = request.cores;
    return batch_fits(request, tiling);
}

}  // namespace npuviz
