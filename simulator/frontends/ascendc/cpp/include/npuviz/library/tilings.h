// The tiling structs of the high-level calls. Programs hard-code their sizes and fill their fields, so both are kept.
// One struct serves the kernel and, with its accessors, the host.
#pragma once

#include <cstddef>
#include <cstdint>

#define FIELD(Type, name)                              \
    Type name = 0;                                     \
    void set_##name(Type value) { name = value; }      \
    Type get_##name() const { return name; }
#define U32(name) FIELD(uint32_t, name)
#define I32(name) FIELD(int32_t, name)
#define U16(name) FIELD(uint16_t, name)
#define F32(name) FIELD(float, name)
#define TILING(Name, fields)                                                                     \
    struct Name {                                                                                \
        fields                                                                                   \
        size_t GetDataSize() const { return sizeof(Name); }                                      \
        void SaveToBuffer(void* buffer, size_t) const { __builtin_memcpy(buffer, this, sizeof(Name)); } \
    };                                                                                           \
    ALIAS(Name)
#define ALIAS(Name)                          \
    namespace optiling { using ::Name; }     \
    namespace AscendC::tiling { using ::Name; }

TILING(SoftMaxTiling,
       U32(srcM) U32(srcK) U32(srcSize) U32(outMaxM) U32(outMaxK) U32(outMaxSize) U32(splitM) U32(splitK) U32(splitSize)
           U32(reduceM) U32(reduceK) U32(reduceSize) U32(rangeM) U32(tailM) U32(tailSplitSize) U32(tailReduceSize))
TILING(LayerNormTiling,
       U32(bLength) U32(sLength) U32(hLength) U32(originalHLength) U32(inputXSize) U32(meanVarSize) U32(numberOfTmpBuf)
           U32(meanTmpTensorPos) U32(meanTmpTensorSize) U32(varianceTmpTensorPos) U32(varianceTmpTensorSize)
               U32(tmpBufSize) U32(oneTmpSize) U32(firstTmpStartPos) U32(secondTmpStartPos) U32(thirdTmpStartPos)
                   U32(loopRound) U32(inputRoundSize) U32(inputTailSize) U32(inputTailPos) U32(meanVarRoundSize)
                       U32(meanVarTailSize) U32(meanVarTailPos) U32(bshCurLength) U32(bsCurLength)
                           F32(lastDimValueBack))
TILING(LayerNormSeparateTiling,
       U32(aLength) U32(rLength) U32(halfAddRepeatTimes) U32(rHeadLength) F32(k2Rec) F32(k2RRec) U32(inputXSize)
           U32(meanVarSize) U32(numberOfTmpBuf) U32(varianceTmpTensorPos) U32(varianceTmpTensorSize) U32(tmpBufSize)
               U32(oneTmpSize) U32(firstTmpStartPos) U32(secondTmpStartPos) U32(thirdTmpStartPos) U32(loopRound)
                   U32(inputRoundSize) U32(inputTailSize) U32(inputTailPos) U32(meanVarRoundSize) U32(meanVarTailSize)
                       U32(meanVarTailPos) U32(arCurLength) U32(aCurLength) F32(rValueBack))
TILING(LayerNormGradTiling,
       U32(stackBufferSize) U32(bLength) U32(sLength) U32(hLength) U32(originalHLength) U32(oneCalSize) U32(nohCalSize)
           U32(loopNum) U32(tailSize) U32(nohTailSize) U32(tmpTensorBSHPos) U32(tmpTensorBSHSize) U32(pdVarTensorPos)
               U32(pdVarTensorSize) U32(pdMeanTensorPos) U32(pdMeanTensorSize) U32(x1TensorPos) U32(x1TensorSize)
                   U32(x2TensorPos) U32(x2TensorSize) U32(x3TensorPos) U32(x3TensorSize) U32(tmpTensorPos)
                       U32(tmpTensorSize) U32(tmpTensor1Pos) U32(tmpTensor1Size) U32(tmpTensor2Pos) U32(tmpTensor2Size)
                           U32(lastDimValueBack) U32(lastDimValueBackMulTwo))
TILING(LayerNormGradBetaTiling,
       U32(stackBufferSize) U32(bLength) U32(sLength) U32(hLength) U32(originalHLength) U32(bshLength) U32(bsLength)
           U32(oneCalSize) U32(numberOfTmpBuf) U32(loopRound) U32(inputTailSize) U32(inputTailPos) U32(bsTailSize)
               U32(bshCurLength) U32(bsCurLength) U32(gammaTempTensorPos) U32(betaTempTensorPos)
                   U32(inputDyTmpTensorPos) U32(resForGammaTmpTensorPos) U32(reserved))
TILING(RmsNormTiling, U32(bLength) U32(sLength) U32(hLength) U32(originalHLength) F32(reciprocalOfHLength)
                          U32(mainBshLength) U32(mainBsLength) U32(mainBsLengthAlign) U32(loopRound) U32(inputTailPos)
                              U32(tailBshLength) U32(tailBsLength))
TILING(BatchNormTiling,
       U32(originalBLength) U32(meanVarSize) U32(meanTmpTensorPos) U32(varianceTmpTensorPos) U32(tmpBufSize)
           U32(oneTmpSize) U32(firstTmpStartPos) U32(secondTmpStartPos) U32(thirdTmpStartPos) U32(loopRound)
               U32(inputTailSize) U32(inputTailPos) U32(meanVarTailSize) U32(meanVarTailPos) U32(bshCurLength)
                   U32(shCurLength) F32(firstDimValueBack) U32(castHalfRepStride) U32(shCurLengthBlockNum)
                       U32(castHalfOutRepStride))
TILING(GroupNormTiling,
       U32(n) U32(c) U32(hw) U32(g) U32(d) U32(hwAlignSize) U32(dhwAlignSize) U32(inputXSize) U32(meanVarSize)
           U32(numberOfTmpBuf) U32(meanTmpTensorPos) U32(meanTmpTensorSize) U32(varianceTmpTensorPos)
               U32(varianceTmpTensorSize) U32(tmpBufSize) U32(oneTmpSize) U32(firstTmpStartPos) U32(secondTmpStartPos)
                   U32(thirdTmpStartPos) U32(loopRound) U32(inputRoundSize) U32(inputTailSize) U32(inputTailPos)
                       U32(meanVarRoundSize) U32(meanVarTailSize) U32(meanVarTailPos) U32(bshCurLength) U32(bsCurLength)
                           F32(factor) FIELD(bool, smallShape))
TILING(TopkTiling,
       I32(tmpLocalSize) I32(allDataSize) I32(innerDataSize) U32(sortRepeat) I32(mrgSortRepeat) I32(kAlignFourBytes)
           I32(kAlignTwoBytes) I32(maskOffset) I32(maskVreducev2FourBytes) I32(maskVreducev2TwoBytes)
               I32(mrgSortSrc1offset) I32(mrgSortSrc2offset) I32(mrgSortSrc3offset) I32(mrgSortTwoQueueSrc1Offset)
                   I32(mrgFourQueueTailPara1) I32(mrgFourQueueTailPara2) I32(srcIndexOffset) U32(copyUbToUbBlockCount)
                       I32(topkMrgSrc1MaskSizeOffset) I32(topkNSmallSrcIndexOffset) U32(vreduceValMask0)
                           U32(vreduceValMask1) U32(vreduceIdxMask0) U32(vreduceIdxMask1) U16(vreducehalfValMask0)
                               U16(vreducehalfValMask1) U16(vreducehalfValMask2) U16(vreducehalfValMask3)
                                   U16(vreducehalfValMask4) U16(vreducehalfValMask5) U16(vreducehalfValMask6)
                                       U16(vreducehalfValMask7))
TILING(PadTiling, U32(srcHeight) U32(srcWidth) U32(srcOriWidth) U32(widthWithoutLastBlock) U32(blocksPerRow)
                      U32(heightTiling) U32(heightFractal) U32(heightFractalTail) U32(mainLoopOffset)
                          U32(tailBlockOffset) U32(tmpBuffer1BlockNum) U32(tmpBuffer1RowNum) U32(tmpBuffer2Offset)
                              U32(widthTiling) U32(widthFractal) U32(widthFractalTail) U32(widthFractalTailAlingned)
                                  U32(brcbTiling) U32(brcbFractal) U32(brcbFractalTail) U32(maxRepeatTimes)
                                      U32(brcbTilingRepeatTimes) U32(brcbTilingRepeatTimesTail)
                                          U32(brcbFractalTailRepeatTimes) U32(brcbFractalTailRepeatTimesTail)
                                              uint32_t reserved[1] = {};)
TILING(UnPadTiling, U32(srcHeight) U32(srcWidth) U32(tmpBuffer1BlockNum) U32(tmpBuffer1RowNum) U32(tmpBuffer2Offset)
                        U32(widthTiling) U32(widthFractal) U32(widthFractalTail))
TILING(ConfusionTransposeTiling, U32(param0) U32(param1) U32(param2) U32(param3) U32(param4) U32(param5) U32(param6)
                                     U32(param7) U32(param8) U32(param9) U32(param10) U32(param11) U32(param12)
                                         U32(param13) U32(param14) U32(param15) U32(param16) U32(param17))

using LogSoftMaxTiling = SoftMaxTiling;
ALIAS(LogSoftMaxTiling)
using DeepNormTiling = LayerNormTiling;
ALIAS(DeepNormTiling)

#undef FIELD
#undef U32
#undef I32
#undef U16
#undef F32
#undef TILING
#undef ALIAS
