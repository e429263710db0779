// A toy with the names by which npuviz knows PTO-ISA.
#pragma once

uint32_t get_block_idx();

namespace pto {

enum class TileType { Vec, Mat, Left, Right, Acc, Bias };
struct int4b_t {};

template <class T> struct remove_gm {};
template <class T> struct remove_gm<__gm__ T> {};

template <class T>
struct GlobalTensor {
    using DType = T;
    GlobalTensor(DType* data) { start = data; }
    void* start;
};

template <TileType place, class T, int rows, int columns, bool fractals = false>
struct Tile {
    using DType = T;
    using TileDType = T*;
    static constexpr TileType Loc = place;
    static constexpr int Rows = rows, Cols = columns, BLOCKS = rows * columns * sizeof(T) / 32;
    static constexpr bool isRowMajor = !fractals, isBoxedLayout = fractals, isInnerRowMajor = fractals;
    TileDType& data() { return data_; }
    void assignData(TileDType data) { data_ = data; }
    TileDType data_;
};

template <class T> void TASSIGN_IMPL(T& tile, uint64_t at) { tile.assignData((typename T::TileDType)at); }
template <class T> void TASSIGN(T& tile, uint64_t at) { TASSIGN_IMPL(tile, at); }
template <uint64_t at, class T> void TASSIGN(T& tile) { TASSIGN(tile, at); }
template <class T, class G> void TLOAD(T& tile, G& global) {
    copy_gm_to_ubuf(__cce_get_tile_ptr(tile.data()), global.start, 0, 1, T::BLOCKS, 0, 0);
}
template <class G, class T> void TSTORE(G& global, T& tile) {
    copy_ubuf_to_gm(global.start, __cce_get_tile_ptr(tile.data()), 0, 1, T::BLOCKS, 0, 0);
}
template <class D, class S> void TADD(D& dst, S& left, S& right) {
    vadd(dst.data(), left.data(), right.data(), S::BLOCKS / 8, 1, 1, 1, 8, 8, 8);
}

}  // namespace pto
