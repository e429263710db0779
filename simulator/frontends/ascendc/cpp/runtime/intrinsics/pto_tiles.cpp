// An intrinsic has only an address, and tiles may overlap. So each core remembers which tiles were last asked for
// theirs.
#include "npuviz/intrinsics/pto_tiles.h"

#include "../core/cores.h"
#include "../core/memory.h"
#include "operands.h"

namespace npuviz::pto {
namespace {

struct Placed {
    const void* tile;
    int32_t tensor;
};

struct Tiles : CoreState {
    std::map<std::pair<const TileType*, uint32_t>, std::vector<Placed>> placed;  // by type and address
    std::vector<int32_t> in_use;
    int64_t used_at_step = -1;
};

bool holds(const TensorInfo& tile, Buffer buffer, int64_t address) {
    return tile.buffer == buffer && tile.address <= address && address < tile.address + tile.bytes;
}

int32_t declared(const TileType& type, uint32_t address) {
    static std::map<std::tuple<int64_t, const TileType*, uint32_t>, int32_t> known;
    const int64_t place = here().place->id;
    auto [tensor, is_new] = known.try_emplace({place, &type, address});
    if (is_new) {
        const int64_t order = type.is_row_major | type.has_fractals << 1 | type.has_row_major_fractals << 2;
        const Reply reply =
            ask::pto_tile(place, int64_t(type.buffer), int64_t(type.dtype), address, type.rows, type.columns, order);
        remember_tensor(tensor->second = reply[0], {type.buffer, type.dtype, address, reply[2], reply[1], 0});
    }
    return tensor->second;
}

}  // namespace

void place_tile(const TileType& type, const void* tile, uint64_t address) {
    if (!running || is_foreign(type.buffer) || uint32_t(address) >= capacity_of(type.buffer)) return;
    finish_raw_store();
    std::vector<Placed>& alike = per_core<Tiles>().placed[{&type, uint32_t(address)}];
    alike.erase(std::remove_if(alike.begin(), alike.end(), [&](const Placed& one) { return one.tile == tile; }),
                alike.end());
    alike.push_back({tile, declared(type, address)});
    note_use(alike.back().tensor, true);
}

// A copy of a tile is known by its type and address.
void use_tile(const TileType& type, const void* tile, uint64_t address) {
    if (!running) return;
    Tiles& tiles = per_core<Tiles>();
    const auto alike = tiles.placed.find({&type, uint32_t(address)});
    if (alike == tiles.placed.end()) return;
    const auto own =
        std::find_if(alike->second.begin(), alike->second.end(), [&](const Placed& one) { return one.tile == tile; });
    const int32_t tensor = own == alike->second.end() ? alike->second.back().tensor : own->tensor;
    if (std::exchange(tiles.used_at_step, core().steps) != core().steps) tiles.in_use.clear();
    if (std::find(tiles.in_use.begin(), tiles.in_use.end(), tensor) == tiles.in_use.end())
        tiles.in_use.push_back(tensor);
}

void type_global(intrinsic::Pointer data) {
    Allocation* const allocation = running ? allocation_near(data.address) : nullptr;
    if (allocation) view_in(*allocation, data.address, data.dtype, true);
}

}  // namespace npuviz::pto

namespace npuviz::intrinsic {

// Of several that hold the address, the one that reaches furthest cannot be blamed for another's length.
View local_view(Buffer buffer, uint32_t address, DType dtype) {
    const pto::Tiles& tiles = per_core<pto::Tiles>();
    const auto rank = [&](int32_t tensor) {
        return std::pair(tensors[tensor].address + tensors[tensor].bytes, tensors[tensor].dtype == dtype);
    };
    View view;
    view.buffer = buffer, view.dtype = dtype;
    for (const int32_t tensor : tiles.in_use) {
        if (pto::holds(tensors[tensor], buffer, address) && (view.tensor < 0 || rank(tensor) > rank(view.tensor))) {
            view.tensor = tensor;
        }
    }
    const int64_t scratch = capacity_of(Buffer::UB) - AscendC::TMP_UB_SIZE;
    if (view.tensor < 0 && !tiles.placed.empty() && buffer == Buffer::UB && address >= scratch) {
        view = local_tensor("library scratch", buffer, scratch, AscendC::TMP_UB_SIZE, DType::uint8).as(dtype);
    }
    if (view.tensor < 0) return view_at(buffer, address, dtype);
    view.offset = address - tensors[view.tensor].address;
    view.count = bytes_left(view) * 8 / width_of(dtype);
    return view;
}

}  // namespace npuviz::intrinsic
