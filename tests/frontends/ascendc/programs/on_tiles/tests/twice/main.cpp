#include <gtest/gtest.h>

#include "acl/acl.h"

void Launch(int fault, uint8_t* x, uint8_t* y);

struct Twice : testing::Test {
    std::vector<float> values = std::vector<float>(256), golden = values;
    std::string folder;

    void SetUp() override {
        folder = std::string("../Twice.") + testing::UnitTest::GetInstance()->current_test_info()->name();
        std::ifstream(folder + "/input.bin").read((char*)values.data(), 1024);
        ASSERT_TRUE(std::ifstream(folder + "/golden.bin").read((char*)golden.data(), 1024).good());
    }
    void Run(int fault) {
        void *x, *y;
        aclrtMalloc(&x, 1024, ACL_MEM_MALLOC_HUGE_FIRST), aclrtMalloc(&y, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(x, 1024, values.data(), 1024, ACL_MEMCPY_HOST_TO_DEVICE);
        Launch(fault, (uint8_t*)x, (uint8_t*)y);
        aclrtSynchronizeDevice();
        aclrtMemcpy(values.data(), 1024, y, 1024, ACL_MEMCPY_DEVICE_TO_HOST);
        std::ofstream(folder + "/output.bin").write((char*)values.data(), 1024);
    }
};

TEST_F(Twice, right) { Run(0); EXPECT_EQ(values, golden); }
TEST_F(Twice, short_tile) { Run(1); }
TEST_F(Twice, no_flag) { Run(2); }
TEST_F(Twice, wrong) { Run(0); ASSERT_EQ(values, golden) << "of " << 256; FAIL(); }
TEST_F(Twice, without_files) { FAIL(); }
TEST(Plain, DISABLED_never) { FAIL(); }
TEST(Plain, writes) { EXPECT_TRUE(std::ofstream("../Plain.writes/own.bin").good()); }
