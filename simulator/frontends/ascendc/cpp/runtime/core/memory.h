// The chip's memory as the user's program sees it, and the recording's tensors in it.
#pragma once

#include "npuviz/launch.h"
#include "places.h"

namespace npuviz {

// The program's pointers lead to a second mapping of the engine's bytes, with a wide margin on both sides, so that a
// pointer which has run off one allocation is not taken for its neighbour.
struct Allocation {
    int64_t memory;
    uintptr_t start, bytes, margin;
    uint8_t* image;
    int32_t tensor = NO_TENSOR;  // in this launch
    DType dtype = DType::uint8;
    bool is_typed = false, is_freed = false;
};

Allocation& adopt(const Reply& allocated);
void release(Allocation& allocation);
Allocation* allocation_near(uintptr_t address);
View view_in(Allocation& allocation, uintptr_t address, DType dtype, bool tells_type);
void forget_global_tensors();

void note_launch_pointers(Arguments arguments);
uintptr_t in_global_memory(uintptr_t address);  // the same, unless it lies in an array of the program's own

// All cores' pointers into UB lead to one window, which is filled just before each read. Its address is a multiple of
// 2^32, as kernels take the low half of a pointer for the address in UB.
constexpr uintptr_t WINDOW_BYTES = 16 << 20;
extern uintptr_t ub_window;
void open_ub_window();

struct TensorInfo {
    Buffer buffer;
    DType dtype;
    int64_t address, bytes, declaration;
    uintptr_t pointer;  // of a global tensor
    int64_t read_in_launch = 0;
};
extern std::vector<TensorInfo> tensors;
void remember_tensor(int64_t id, const TensorInfo& info);

Buffer buffer_at(TPosition position);
bool is_foreign(Buffer buffer);
View declared_tensor(const char* name, int32_t label, Buffer buffer, int64_t address, int64_t bytes, DType dtype,
                     int copy);
int32_t tensor_at(Buffer buffer, int64_t address);
void size_tiles();                         // before a library's tiles are used
int32_t new_label(const char* name = "");  // by default the first argument in the user's call
int64_t allocate_labelled(Buffer buffer, int64_t bytes, int copies, int32_t label);
// Each TPipe allocates from the start of the buffers.
void allocate_from_pipe(int32_t pipe_id);
void free_pipes_memory(int32_t pipe_id);

// While a cube core serves Matmul calls, its vector cores' TSCM tensors lie in its L1, and it makes the copies to them.
void begin_serving();
View served_tensor(const View& foreign, int32_t label, int64_t address, int64_t bytes, int copy, bool is_shared);
bool is_served(const Operand& operand);
void emit_served(Row& row, Operand& source);

// A local tensor is live from when it is obtained or used, until it is freed or another takes its bytes.
void note_use(int32_t tensor, bool is_write);
void note_free(int32_t tensor);
int64_t current_scope();

void finish_raw_store();
void note_global_read(int32_t tensor);
void let_others_write();  // before a scalar read

}  // namespace npuviz
