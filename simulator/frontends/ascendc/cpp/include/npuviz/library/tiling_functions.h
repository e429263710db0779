// The host functions that fill the high-level calls' tiling structs.
#pragma once

#include "npuviz/graph_shape.h"
#include "npuviz/library/parameters.h"
#include "npuviz/library/tilings.h"
#include "npuviz/platform.h"

namespace AscendC {

void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t scratchBytes, SoftMaxTiling& tiling);
void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t scratchBytes, LogSoftMaxTiling& tiling);
void SoftMaxFlashTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t scratchBytes, SoftMaxTiling& tiling,
                            bool isUpdate = false);
void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t dataSize, uint32_t statisticSize, uint32_t scratchBytes,
                              SoftMaxTiling& tiling, bool isUpdate, bool isBasicBlock = false, bool isCompact = false);
void SoftMaxFlashV3TilingFunc(const ge::Shape& shape, uint32_t dataSize, uint32_t statisticSize, uint32_t scratchBytes,
                              SoftMaxTiling& tiling, bool isUpdate, bool isBasicBlock = false);
void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t scratchBytes, SoftMaxTiling& tiling,
                           bool isFront = false);
bool IsBasicBlockInSoftMax(const SoftMaxTiling& tiling, uint32_t typeSize = 2);

void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t scratchBytes, uint32_t typeSize, bool isReuseSource,
                              LayerNormTiling& tiling);
void GetLayerNormNDTillingInfo(const ge::Shape& shape, uint32_t scratchBytes, uint32_t typeSize, bool isReuseSource,
                               LayerNormTiling& tiling);
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t scratchBytes, uint32_t typeSize, bool isReuseSource,
                              bool isComputeRstd, LayerNormSeparateTiling& tiling);
void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, uint32_t scratchBytes, uint32_t typeSize, bool isReuseSource,
                                  LayerNormGradTiling& tiling);
void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, uint32_t scratchBytes, uint32_t typeSize,
                                      bool isReuseSource, LayerNormGradBetaTiling& tiling);
bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t scratchBytes, uint32_t typeSize,
                          RmsNormTiling& tiling, bool isBasicBlock = false);
bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t scratchBytes,
                              uint32_t typeSize, bool isReuseSource, BatchNormTiling& tiling,
                              bool isBasicBlock = false);
bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t scratchBytes, uint32_t typeSize,
                           bool isReuseSource, bool isBasicBlock, DeepNormTiling& tiling);
void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t scratchBytes, uint32_t typeSize, bool isReuseSource,
                              uint32_t groups, GroupNormTiling& tiling);

bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& platform, int32_t inner, int32_t rows, int32_t k,
                    uint32_t typeSize, bool isInitIndex, TopKMode mode, bool isLargest, TopkTiling& tiling);
void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, uint32_t scratchBytes, uint32_t typeSize,
                   PadTiling& tiling);
void UnPadTilingFunc(const ge::Shape& shape, uint32_t scratchBytes, uint32_t typeSize, UnPadTiling& tiling);
void GetTransposeTilingInfo(const ge::Shape& shape, uint32_t scratchBytes, uint32_t typeSize, uint32_t type,
                            ConfusionTransposeTiling& tiling);
void GetConfusionTransposeTilingInfo(const ge::Shape& shape, uint32_t scratchBytes, uint32_t typeSize, uint32_t type,
                                     ConfusionTransposeTiling& tiling);
void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& shape, uint32_t scratchBytes, uint32_t typeSize,
                                         ConfusionTransposeTiling& tiling);

}  // namespace AscendC
