// The Matmul object. Its state and its schedule are in the runtime; this only erases the types.
#pragma once

#include "npuviz/matmul/config.h"
#include "npuviz/tensors.h"

namespace AscendC {

struct TPipe;

struct DataCopyOutParams {
    uint16_t cBurstNum, burstLen, srcStride;
    uint32_t dstStride;
    uint16_t oriNSize;
    bool enUnitFlag;
    uint64_t quantScalar, cbufWorkspaceAddr;
    uint8_t quantMode;
    int curM, curN;
};

}  // namespace AscendC

namespace npuviz {

using MatmulCopyOut = void (*)(const void* gm, const AscendC::LocalTensor<int8_t>& l0c, const void* params,
                               uint64_t tiling, uint64_t data);
using MatmulCopyIn = void (*)(const AscendC::LocalTensor<int8_t>& l1, const void* gm, int row, int column, int rows,
                              int columns, uint64_t tiling, uint64_t data);

// Which base blocks of C are computed.
enum class MatmulPart { ALL, UPPER, LOWER };

template <MatmulPart Part>
struct MatmulPolicyOf {
    static constexpr MatmulPart part = Part;

    // The parts of the vendor's schedule that a policy of the user's may replace.
    using Context = void;
    using Scheduler = void;
    using BatchScheduler = void;
    using BiasScheduler = void;
    using CopyCubeInA = void;
    using CopyCubeInB = void;
    using CopyCubeOut = void;
    using CubeInBufferA = void;
    using CubeInBufferB = void;
    using CubeOutBuffer = void;
};

template <class... Modules>
constexpr bool any_is_given = (!std::is_void_v<Modules> || ...);

template <class Policy>
constexpr bool replaces_modules =
    any_is_given<typename Policy::Context, typename Policy::Scheduler, typename Policy::BatchScheduler,
                 typename Policy::BiasScheduler, typename Policy::CopyCubeInA, typename Policy::CopyCubeInB,
                 typename Policy::CopyCubeOut, typename Policy::CubeInBufferA, typename Policy::CubeInBufferB,
                 typename Policy::CubeOutBuffer>;

struct MatrixKind {
    AscendC::TPosition position;
    CubeFormat format;
    DType dtype;
    LayoutMode layout;
    bool may_transpose, shared;
};

template <class Type>
constexpr MatrixKind matrix_kind{Type::pos,    Type::format,  dtype_of<typename Type::T>,
                                 Type::layout, Type::isTrans, Type::ibShare};

struct MatmulKind {
    MatrixKind a, b, c;
    MatmulApiStaticTiling constants;
    MatmulPart part;
    MatmulCopyOut copy_out;
    MatmulCopyIn copy_a, copy_b;
};

constexpr MatmulApiStaticTiling matmul_constants(const MatmulApiStaticTiling& constants) { return constants; }
constexpr MatmulApiStaticTiling matmul_constants(const MatmulConfig& config) {
    MatmulApiStaticTiling constants;
    constants.cfg = config;
    if (config.doBasicBlock || config.doSpecialBasicBlock) {
        constants.baseM = config.basicM, constants.baseN = config.basicN, constants.baseK = config.basicK;
        constants.stepM = config.stepM, constants.stepN = config.stepN;
    }
    return constants;
}

// The products of one IterateBatch. A stride of 0 leaves it to the layout.
struct MatmulBatch {
    uint32_t count_a, count_b;
    bool sequential;
    uint32_t stride_a, stride_b;
    bool partial_sum;
    uint8_t atomic;
    bool will_be_awaited = false;
};

class MatmulObject {
public:
    explicit MatmulObject(const MatmulKind& kind);
    MatmulObject(const MatmulObject&) = delete;
    ~MatmulObject();

    void Init(const TCubeTiling* tiling, AscendC::TPipe* = nullptr);
    void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
    void SetOrgShape(int m, int n, int k_of_a, int k_of_b, int n_of_c = 0);
    void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
    void SetTail(int m = -1, int n = -1, int k = -1);
    void SetBatchNum(int32_t count_a, int32_t count_b);
    void SetNBatchOutNum(int32_t) {}  // how many results leave L0C together, which changes none of them
    void SetSparseIndex(const Tensor&) { unsupported("a 4:2 sparse matrix"); }
    void SetBias(const Tensor& bias);
    void DisableBias();
    void ClearBias() { DisableBias(); }
    void SetQuantScalar(uint64_t word);
    void SetQuantVector(const Tensor& words);
    void SetHF32(bool on = false, int32_t ties_away = 0);
    void SetWorkspace(const Tensor& workspace);
    void SetWorkspace(const void* workspace, int) { SetWorkspace(Tensor{view_at((uint64_t)workspace, DType::uint8)}); }
    void SetLocalWorkspace(const Tensor&) {}  // only chips whose cores are not split need it
    void SetUserDefInfo(uint64_t tiling);
    void SetSelfDefineData(uint64_t data);
    void SetSubBlockIdx(uint8_t index);
    uint8_t GetSubBlockIdx() const;
    void WaitIterateAll();
    void WaitIterateBatch() { WaitIterateAll(); }
    void WaitGetTensorC();
    void End();

    // From now on, the block's cube core serves this object's calls. True on that core, which then leaves the kernel.
    bool be_served();

protected:
    void set_operand(bool right, const View& view, bool transposed);
    void set_operand(bool right, int64_t constant_bits);
    bool iterate(bool waits, bool partial_sum, const View* l0c);
    void fetch(bool waits, const View& dst, uint8_t atomic, bool sequential);
    void fetch(bool waits, const View& global, const View& local, uint8_t atomic, bool sequential);
    View fetch_in_workspace();
    void iterate_all(bool waits, const View& dst, uint8_t atomic, bool sequential, bool will_be_awaited, bool fake);
    void iterate_batch(bool waits, const View& dst, const MatmulBatch& batch);
    void iterate_batch(const View& dst, MatmulBatch batch);  // with the counts of SetBatchNum
    void iterate_batches(bool waits, uint32_t loops, const MatmulBatch& batch);

private:
    struct MatmulState* state;
};

inline bool register_matmuls(bool) { return false; }

template <class... Rest>
bool register_matmuls(bool cube_only, MatmulObject& matmul, const void* tiling = nullptr, Rest&&... rest) {
    matmul.Init(static_cast<const TCubeTiling*>(tiling));
    register_matmuls(cube_only, rest...);
    return !cube_only && matmul.be_served();
}

}  // namespace npuviz

namespace AscendC {

template <npuviz::MatmulCopyOut CopyOut = nullptr, npuviz::MatmulCopyIn CopyA = nullptr,
          npuviz::MatmulCopyIn CopyB = nullptr>
struct MatmulCallBackFunc {
    static constexpr npuviz::MatmulCopyOut copy_out = CopyOut;
    static constexpr npuviz::MatmulCopyIn copy_a = CopyA, copy_b = CopyB;
};

// For the modules of a user's policy, which compile but never run.
enum class InputTypeTag : uint8_t { A, B, scaleA, scaleB, C };
template <class Type, class Transferred>
struct MatmulInputAType : Type {};
template <class Type, class Transferred>
struct MatmulInputBType : Type {};
#define MATMUL_USE_MODULE(...)
#define MATMUL_USE_MODULE_ON(...)

namespace Impl {

constexpr int32_t QUEUE_DEPTH = 1;

namespace Detail {

template <const auto& Config, class... Types>
struct MatmulPolicy : npuviz::MatmulPolicyOf<npuviz::MatmulPart::ALL> {};
template <const auto& Config, class... Types>
struct NBuffer33MatmulPolicy : npuviz::MatmulPolicyOf<npuviz::MatmulPart::ALL> {};
template <const auto& Config, class... Types>
struct TrianUpperMatmulPolicy : npuviz::MatmulPolicyOf<npuviz::MatmulPart::UPPER> {};
template <const auto& Config, class... Types>
struct TrianLowerMatmulPolicy : npuviz::MatmulPolicyOf<npuviz::MatmulPart::LOWER> {};

}  // namespace Detail
}  // namespace Impl

template <class A, class B, class C, class Bias = C, const auto& Config = npuviz::CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>,
          template <const auto&, class...> class Policy = Impl::Detail::MatmulPolicy>
class MatmulImpl : public npuviz::MatmulObject {
    using Result = typename C::T;
    using Tensor = npuviz::Tensor;
    using Chosen = Policy<Config, MatmulImpl, A, B, C, Bias>;

    static constexpr npuviz::MatmulKind kind{
        npuviz::matrix_kind<A>, npuviz::matrix_kind<B>, npuviz::matrix_kind<C>, npuviz::matmul_constants(Config),
        Chosen::part,           Callbacks::copy_out,    Callbacks::copy_a,      Callbacks::copy_b};

public:
    MatmulImpl() : MatmulObject(kind) {
        if (npuviz::replaces_modules<Chosen>) npuviz::unsupported("a Matmul policy that has modules of its own");
    }

    void SetTensorA(const Tensor& a, bool transposed = false) { set_operand(false, a.view, transposed); }
    void SetTensorB(const Tensor& b, bool transposed = false) { set_operand(true, b.view, transposed); }
    void SetTensorA(typename A::T value) { set_operand(false, npuviz::bits_of(value)); }
    void SetTensorB(typename B::T value) { set_operand(true, npuviz::bits_of(value)); }

    template <bool Sync = true>
    bool Iterate(bool partial_sum = false) {
        return iterate(Sync, partial_sum, nullptr);
    }
    template <bool Sync = true>
    bool Iterate(bool partial_sum, const Tensor& l0c) {
        return iterate(Sync, partial_sum, &l0c.view);
    }

    template <bool Sync = true, bool Pads = false>
    void GetTensorC(const Tensor& c, uint8_t atomic = 0, bool sequential = false, uint32_t /*height*/ = 0,
                    uint32_t /*width*/ = 0, uint32_t /*srcGap*/ = 0, uint32_t /*dstGap*/ = 0) {
        if (Pads) npuviz::unsupported("doPad");
        fetch(Sync, c.view, atomic, sequential);
    }
    template <bool Sync = true>
    void GetTensorC(const GlobalTensor<Result>& global, const LocalTensor<Result>& local, uint8_t atomic = 0,
                    bool sequential = false) {
        fetch(Sync, global.view, local.view, atomic, sequential);
    }
    template <bool Sync = true>
    GlobalTensor<Result> GetTensorC(uint8_t = 0, bool = false) {
        return GlobalTensor<Result>(fetch_in_workspace());
    }
    void AsyncGetTensorC(const LocalTensor<Result>& c) { fetch(false, c.view, 0, true); }

    template <bool Sync = true>
    void IterateAll(const Tensor& c, uint8_t atomic = 0, bool sequential = false, bool awaited = false,
                    bool fake = false) {
        iterate_all(Sync, c.view, atomic, sequential, awaited, fake);
    }

    // Vector cores pass the two counts; a cube core passes (partial sum, atomic) there, after SetBatchNum.
    template <bool Sync = true, bool Awaited = false, class Second>
    void IterateBatch(const Tensor& c, Second second, uint32_t third, bool sequential, uint32_t stride_a = 0,
                      uint32_t stride_b = 0, uint32_t = 0, bool partial_sum = false, uint8_t atomic = 0) {
        if constexpr (std::is_same_v<Second, bool>) {
            iterate_batch(c.view, {0, 0, sequential, stride_a, stride_b, second, uint8_t(third)});
        } else {
            iterate_batch(Sync, c.view,
                          {uint32_t(second), third, sequential, stride_a, stride_b, partial_sum, atomic, Awaited});
        }
    }

    template <bool Sync = true, bool Awaited = false>
    void IterateNBatch(uint32_t loops, uint32_t count_a, uint32_t count_b, bool sequential, uint32_t stride_a = 0,
                       uint32_t stride_b = 0, uint32_t = 0, bool partial_sum = false, uint8_t atomic = 0) {
        iterate_batches(Sync, loops, {count_a, count_b, sequential, stride_a, stride_b, partial_sum, atomic, Awaited});
    }
    template <bool Sync = true>
    GlobalTensor<Result> GetBatchTensorC(uint32_t, uint32_t, bool = false) {
        return GetTensorC();
    }
    template <bool Sync = true>
    void GetBatchTensorC(const LocalTensor<Result>& c, uint32_t, uint32_t, bool = false) {
        fetch(Sync, c.view, 0, true);
    }
    template <bool Sync = true, class... Arguments>
    auto GetBatchC(const Arguments&... arguments) {
        return GetBatchTensorC<Sync>(arguments...);
    }
};

template <class A, class B, class C, class Bias = C, const auto& Config = npuviz::CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>,
          template <const auto&, class...> class Policy = Impl::Detail::MatmulPolicy>
using Matmul = MatmulImpl<A, B, C, Bias, Config, Callbacks, Policy>;

}  // namespace AscendC

// A macro that is not defined spells as its own name, so ASCENDC_CUBE_ONLY is seen where the macro is used.
#define NPUVIZ_QUOTED(...) #__VA_ARGS__
#define NPUVIZ_SPELLING(...) NPUVIZ_QUOTED(__VA_ARGS__)
// build/kernels.py looks for this test, to infer the kernel's type.
#define NPUVIZ_IS_CUBE_ONLY (sizeof(NPUVIZ_SPELLING(ASCENDC_CUBE_ONLY)) != sizeof("ASCENDC_CUBE_ONLY"))

#define REGIST_MATMUL_OBJ(pipe, workspace, ...) \
    if ((void)(pipe), npuviz::register_matmuls(NPUVIZ_IS_CUBE_ONLY, __VA_ARGS__)) return;
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
