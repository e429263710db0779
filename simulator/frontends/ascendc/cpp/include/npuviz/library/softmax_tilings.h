// How the softmax family cuts a matrix into rounds of rows. Kernels may work this out at compile time.
#pragma once

#include "npuviz/library/tilings.h"

namespace npuviz::library {

enum class SoftmaxKind { PLAIN, FLASH_UPDATE, FLASH_V2, FLASH_V3, GRADIENT, GRADIENT_FRONT };

struct SoftmaxPlan {
    static constexpr uint32_t LANES = 64, TILE_ROWS = 8, MOST_BASIC_ELEMENTS = 256 * LANES;

    SoftmaxKind kind;
    uint32_t rows, columns, data_size, statistic_size = data_size;
    bool is_basic = false, is_compact = false;  // as the caller of the second flash version says

    constexpr uint32_t copies() const { return statistic_size ? 32 / statistic_size : 0; }
    constexpr bool has_whole_tiles() const { return rows % TILE_ROWS == 0 && columns % LANES == 0; }

    // The scratch memory of one row.
    constexpr uint32_t row_bytes(bool as_basic) const {
        const bool is_half = data_size == 2;
        switch (kind) {
            case SoftmaxKind::PLAIN: return floats(1, 1, 1);
            case SoftmaxKind::FLASH_UPDATE: return floats(4, 2, 0);
            case SoftmaxKind::FLASH_V2:
                return as_basic ? floats(1, is_half, columns == 1024 ? 2 : 1) : floats(1 + is_half, is_half, 1);
            case SoftmaxKind::FLASH_V3: return floats(5, 2, 1);
            default: return is_half ? floats(2, 3, 1) : floats(kind == SoftmaxKind::GRADIENT ? 2 : 1, 1, 1);
        }
    }
    constexpr uint32_t row_bytes() const { return row_bytes(is_basic && has_whole_tiles()); }

    constexpr uint32_t most_bytes() const {
        return row_bytes() * (is_basic && has_whole_tiles() ? within_one_instruction(rows) : rows);
    }
    constexpr uint32_t least_bytes() const {
        const bool as_basic = is_basic && columns % LANES == 0;
        const uint32_t fewest = as_basic ? TILE_ROWS : 1;
        return row_bytes(as_basic) * (is_compact ? lesser(row_unit(), rows) : fewest);
    }

    constexpr uint32_t rows_per_round(uint32_t scratch_bytes) const {
        const uint32_t room = lesser(scratch_bytes / row_bytes(), rows);
        if (kind == SoftmaxKind::FLASH_V2) return in_whole_units(is_basic ? even_share(room) : room);
        return kind == SoftmaxKind::FLASH_V3 ? in_whole_units(room) : even_share(in_whole_units(room));
    }
    constexpr uint32_t in_whole_units(uint32_t count) const {
        const bool keeps_count = count >= rows || count <= row_unit();
        return keeps_count ? lesser(count, rows) : count - count % row_unit();
    }

    constexpr SoftMaxTiling tiling(uint32_t round) const {
        const uint32_t rounds = round ? rows / round : 0, rest = round ? rows % round : 0, k = columns, c = copies();
        return {rows,      k,     rows * k, rows,      c,      rows * c, round,    k,
                round * k, round, c,        round * c, rounds, rest,     rest * k, rest * c};
    }

private:
    static constexpr uint32_t lesser(uint32_t first, uint32_t second) { return first < second ? first : second; }
    constexpr uint32_t floats(uint32_t statistics, uint32_t whole_rows, uint32_t repeats) const {
        return 4 * (statistics * copies() + whole_rows * columns + repeats * LANES);
    }
    constexpr uint32_t row_unit() const { return is_compact && data_size == 2 ? 16 : TILE_ROWS; }
    constexpr uint32_t within_one_instruction(uint32_t count) const {
        return count * columns < MOST_BASIC_ELEMENTS ? count : within_one_instruction(count / 2);
    }
    // The most whole tiles within `room` that divide the rows.
    constexpr uint32_t even_share(uint32_t room) const {
        if (!has_whole_tiles() || room <= TILE_ROWS) return room;
        uint32_t tiles = room / TILE_ROWS;
        while (rows % (tiles * TILE_ROWS)) --tiles;
        return within_one_instruction(tiles * TILE_ROWS);
    }
};

}  // namespace npuviz::library
