// Tells the recording of PTO-ISA's tiles and global tensors. build/pto.py has the library's classes call these.
#pragma once

#include "npuviz/intrinsics/operands.h"

namespace npuviz::pto {

struct TileType {
    Buffer buffer;
    DType dtype;
    int64_t rows, columns;
    bool is_row_major, has_fractals, has_row_major_fractals;
};

void place_tile(const TileType& type, const void* tile, uint64_t address);
// The instructions that follow may be working on it.
void use_tile(const TileType& type, const void* tile, uint64_t address);
void type_global(intrinsic::Pointer data);

template <class Place>
constexpr Buffer buffer_of(Place place) {
    return place == Place::Vec     ? Buffer::UB
           : place == Place::Mat   ? Buffer::L1
           : place == Place::Left  ? Buffer::L0A
           : place == Place::Right ? Buffer::L0B
           : place == Place::Acc   ? Buffer::L0C
           : place == Place::Bias  ? Buffer::BT
                                   : Buffer::FB;
}

// The tiles of convolutions state only their size.
template <class Tile, class = void>
inline constexpr TileType type_of{
    buffer_of(Tile::Loc), dtype_of<typename Tile::DType>, 1, Tile::bufferSize, true, false, false};
template <class Tile>
inline constexpr TileType type_of<Tile, std::void_t<decltype(Tile::Rows)>>{
    buffer_of(Tile::Loc), dtype_of<typename Tile::DType>, Tile::Rows, Tile::Cols, Tile::isRowMajor,
    Tile::isBoxedLayout,  Tile::isInnerRowMajor};

}  // namespace npuviz::pto

namespace npuviz {

template <class Tile>
using TileOf = std::remove_cv_t<std::remove_pointer_t<Tile>>;

// Stands for a type in global memory, for which PTO-ISA specialises a template.
template <class T>
struct InGlobalMemory;

}  // namespace npuviz
