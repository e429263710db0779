// The types and options of a Matmul object. Most options choose among the vendor's schedules, and change nothing here.
#pragma once

#include "npuviz/matmul/tiling.h"
#include "npuviz/constants.h"
#include "npuviz/view.h"

// lib/matmul_intf.h makes these names global.
namespace npuviz::matmul_names {

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class LayoutMode { NONE, NORMAL, BSNGD, SBNGD, BNGS1S2 };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1,
    ITERATE_MODE_ALL = 2,
    ITERATE_MODE_BATCH = 4,
    ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255
};

struct MatmulConfig {
    bool doNorm = false, doBasicBlock = false, doMultiDataLoad = false;
    uint32_t basicM = 0, basicN = 0, basicK = 0;
    bool intrinsicsCheck = false, isNBatch = false, enVecND2NZ = false, doSpecialBasicBlock = false;
    uint32_t doMTE2Preload = 0, singleCoreM = 0, singleCoreN = 0, singleCoreK = 0;
    uint32_t stepM = 0, stepN = 0, baseMN = 0, singleCoreMN = 0;
    bool enUnitFlag = false, isPerTensor = false, hasAntiQuantOffset = false, doIBShareNorm = false;
    bool doSpecialMDL = false, enableInit = true;
    BatchMode batchMode = BatchMode::NONE;
    bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
    bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true, enableUBReuse = true, enableL1CacheUB = false, intraBlockPartSum = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
    bool enableDoubleCache = false, isBiasBatch = true, enableStaticPadZeros = false, isPartialOutput = false;
    bool enableMixDualMaster = false, isA2B2Shared = false, isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false, isCO1Shared = false;
    uint32_t sharedCO1BufferSize = 64 << 10;
    BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
    bool enableL1BankConflictOptimise = false, enableRelu = false;
};

constexpr MatmulConfig GetNormalConfig(bool intrinsics_limit = false, bool batch_loop = false, bool vector_nz = false,
                                       BatchMode batch_mode = BatchMode::BATCH_LESS_THAN_L1, bool reuse = true,
                                       IterateOrder order = IterateOrder::UNDEF,
                                       ScheduleType schedule = ScheduleType::INNER_PRODUCT, bool unit_flag = true,
                                       bool dual_master = false, BatchOutMode out_mode = BatchOutMode::SINGLE_BATCH) {
    MatmulConfig config;
    config.doNorm = true, config.intrinsicsCheck = intrinsics_limit, config.isNBatch = batch_loop;
    config.enVecND2NZ = vector_nz, config.batchMode = batch_mode, config.enableReuse = reuse;
    config.iterateOrder = order, config.scheduleType = schedule, config.enUnitFlag = unit_flag;
    config.enableMixDualMaster = dual_master, config.bmmOutMode = out_mode;
    return config;
}

constexpr MatmulConfig GetMDLConfig(bool intrinsics_limit = false, bool batch_loop = false, uint32_t preload = 0,
                                    bool vector_nz = false, bool per_tensor = false, bool has_offset = false,
                                    bool unit_flag = false, bool reuse = true, bool reuse_ub = true,
                                    bool cache_ub = false, bool dual_master = false, bool reorder_k = false) {
    MatmulConfig config;
    config.doMultiDataLoad = true, config.intrinsicsCheck = intrinsics_limit, config.isNBatch = batch_loop;
    config.doMTE2Preload = preload, config.enVecND2NZ = vector_nz, config.isPerTensor = per_tensor;
    config.hasAntiQuantOffset = has_offset, config.enUnitFlag = unit_flag, config.enableReuse = reuse;
    config.enableUBReuse = reuse_ub, config.enableL1CacheUB = cache_ub, config.enableMixDualMaster = dual_master;
    config.enableKdimReorderLoad = reorder_k;
    return config;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool intrinsics_limit = false, bool batch_loop = false, uint32_t preload = 0,
                                           bool vector_nz = false, bool per_tensor = false, bool has_offset = false) {
    MatmulConfig config = GetMDLConfig(intrinsics_limit, batch_loop, preload, vector_nz, per_tensor, has_offset);
    config.doMultiDataLoad = false, config.doSpecialMDL = true;
    return config;
}

constexpr MatmulConfig GetIBShareNormConfig(bool intrinsics_limit = false, bool batch_loop = false,
                                            bool vector_nz = false,
                                            BatchMode batch_mode = BatchMode::BATCH_LESS_THAN_L1,
                                            bool double_cache = false, bool unit_flag = true) {
    MatmulConfig config = GetNormalConfig(intrinsics_limit, batch_loop, vector_nz, batch_mode);
    config.doNorm = false, config.doIBShareNorm = true;
    config.enableDoubleCache = double_cache, config.enUnitFlag = unit_flag;
    return config;
}

constexpr MatmulConfig GetBasicConfig(uint32_t base_m, uint32_t base_n, uint32_t base_k, bool intrinsics_limit = false,
                                      bool batch_loop = false, BatchMode batch_mode = BatchMode::BATCH_LESS_THAN_L1) {
    MatmulConfig config = GetNormalConfig(intrinsics_limit, batch_loop, false, batch_mode);
    config.doNorm = false, config.doBasicBlock = true, config.enUnitFlag = false;
    config.basicM = base_m, config.basicN = base_n, config.basicK = base_k;
    return config;
}

constexpr MatmulConfig GetSpecialBasicConfig(uint32_t base_m, uint32_t base_n, uint32_t base_k, uint32_t single_m,
                                             uint32_t single_n, uint32_t single_k, uint32_t step_m, uint32_t step_n,
                                             bool intrinsics_limit = false, bool batch_loop = false,
                                             BatchMode batch_mode = BatchMode::BATCH_LESS_THAN_L1) {
    MatmulConfig config = GetBasicConfig(base_m, base_n, base_k, intrinsics_limit, batch_loop, batch_mode);
    config.doBasicBlock = false, config.doSpecialBasicBlock = true;
    config.singleCoreM = single_m, config.singleCoreN = single_n, config.singleCoreK = single_k;
    config.stepM = step_m, config.stepN = step_n;
    config.baseMN = base_m * base_n, config.singleCoreMN = single_m * single_n;
    return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig(), MM_CFG_BB = GetBasicConfig(128, 128, 128);

struct MatmulShapeParams {
    uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;

    constexpr void apply(MatmulConfig& config) const {
        config.singleCoreM = singleCoreM, config.singleCoreN = singleCoreN, config.singleCoreK = singleCoreK;
        config.basicM = basicM, config.basicN = basicN, config.basicK = basicK;
    }
};

struct MatmulQuantParams {
    bool isPerTensor, hasAntiQuantOffset;

    constexpr void apply(MatmulConfig& config) const {
        config.isPerTensor = isPerTensor, config.hasAntiQuantOffset = hasAntiQuantOffset;
    }
};

struct MatmulBatchParams {
    bool isNBatch;
    BatchMode batchMode;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;

    constexpr void apply(MatmulConfig& config) const {
        config.isNBatch = isNBatch, config.batchMode = batchMode;
        config.isBiasBatch = isBiasBatch, config.bmmOutMode = bmmOutMode;
    }
};

struct MatmulFuncParams {
    bool intrinsicsLimit, enVecND2NZ, enableDoubleCache, enableL1CacheUB;
    uint32_t doMTE2Preload;
    IterateOrder iterateOrder;
    ScheduleType scheduleType;
    bool enableReuse = true, enableUBReuse = false, isPartialOutput = false, isA2B2Shared = false;
    bool isEnableChannelSplit = false, enableKdimReorderLoad = false, enableL1BankConflictOptimise = false;

    constexpr void apply(MatmulConfig& config) const {
        config.intrinsicsCheck = intrinsicsLimit, config.enVecND2NZ = enVecND2NZ;
        config.enableDoubleCache = enableDoubleCache, config.enableL1CacheUB = enableL1CacheUB;
        config.doMTE2Preload = doMTE2Preload, config.iterateOrder = iterateOrder, config.scheduleType = scheduleType;
        config.enableReuse = enableReuse, config.enableUBReuse = enableUBReuse;
        config.isPartialOutput = isPartialOutput, config.isA2B2Shared = isA2B2Shared;
        config.isEnableChannelSplit = isEnableChannelSplit, config.enableKdimReorderLoad = enableKdimReorderLoad;
        config.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
    }
};

template <MatmulConfigMode Mode, class... Params>
constexpr MatmulConfig GetMMConfig(const Params&... params) {
    constexpr MatmulConfig by_mode[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(), CFG_IBSHARE_NORM};
    MatmulConfig config = by_mode[static_cast<int>(Mode)];
    (params.apply(config), ...);
    return config;
}

// Its fields that are above zero override those of the tiling given at run time.
struct MatmulApiStaticTiling : TCubeTiling {
    MatmulConfig cfg = CFG_NORM;
};

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t = 0) {
    MatmulApiStaticTiling tiling;
    tiling.cfg = config, tiling.isBias = config.enableSetBias;
    if (config.basicM && config.basicN && config.basicK) tiling.stepM = tiling.stepN = 1;
    tiling.singleCoreM = config.singleCoreM, tiling.singleCoreN = config.singleCoreN;
    tiling.singleCoreK = config.singleCoreK;
    tiling.baseM = config.basicM, tiling.baseN = config.basicN, tiling.baseK = config.basicK;
    return tiling;
}

}  // namespace npuviz::matmul_names

namespace npuviz {
using namespace matmul_names;
}

namespace AscendC {

template <TPosition Position, npuviz::CubeFormat Format, class Element, bool MayTranspose = false,
          npuviz::LayoutMode Layout = npuviz::LayoutMode::NONE, bool Shared = false, TPosition Origin = TPosition::GM>
struct MatmulType {
    static constexpr TPosition pos = Position, srcPos = Origin;
    static constexpr npuviz::CubeFormat format = Format;
    using T = Element;
    static constexpr bool isTrans = MayTranspose, ibShare = Shared;
    static constexpr npuviz::LayoutMode layout = Layout;
};

template <TPosition Position, TPosition IndexPosition, npuviz::CubeFormat Format, class Element,
          bool MayTranspose = false, npuviz::LayoutMode Layout = npuviz::LayoutMode::NONE, bool Shared = false>
struct SparseMatmulType : MatmulType<Position, Format, Element, MayTranspose, Layout, Shared> {
    static constexpr TPosition indexPosition = IndexPosition;
};

template <class Operand>
struct GetMmDstType {
    using Type = std::conditional_t<npuviz::is_float(npuviz::dtype_of<Operand>), float, int32_t>;
};

template <class Operand>
using GetDstType = GetMmDstType<Operand>;

}  // namespace AscendC
