#include <acl/acl.h>
#include <opdev/fp16_t.h>

#include "catlass/catlass.hpp"

__global__ __aicore__ void own(int count) {
    Memory memory;
    AscendC::LocalTensor<float> stages[2];
    AscendC::LocalTensor<half> scales = memory.From<half>(0);
    for (int at = 0; at < 2; ++at) {
        stages[at] = memory.From<float>(1024 + 4 * LENGTH * at);
    }
    Fill(stages[0], count);   // @first
    Fill(stages[1], LENGTH);  // @second
}

__global__ __aicore__ void cleared() {
    Memory memory;
    Clearer()(memory.From<half>(0));  // @clears
}

int main(int, char** words) {
    const int count = atoi(words[1]);
    const int zero = count - count;
    if (words[2][0] == 'u') Parts(count, zero);                                        // @unused
    if (words[2][0] == 'k') own<<<1, nullptr, nullptr>>>(8 + Parts(count, zero));  // @used
    if (words[2][0] == 'c') cleared<<<1, nullptr, nullptr>>>();
    if (words[2][0] == 'o') return count / zero;
    own<<<1, nullptr, nullptr>>>(count);
    Launch(LENGTH);  // @launches
    Launch(count);   // @launches-again
    printf("%s %g\n", words[2], float(op::fp16_t(0.5)));
    return aclrtSynchronizeDevice();
}
