// Enough of GoogleTest for the tests of kernels: plain tests, fixtures, comparisons and --gtest_filter.
#pragma once

#include <cmath>
#include <cstring>
#include <sstream>
#include <string>
#include <vector>

namespace testing {

struct Test {
    virtual ~Test() = default;
    virtual void SetUp() {}
    virtual void TearDown() {}
    virtual void TestBody() = 0;
    static void SetUpTestSuite() {}
    static void TearDownTestSuite() {}
    static bool HasFailure();
    static bool HasFatalFailure();
};

struct TestInfo {
    const char *suite, *test;
    Test* (*make)();
    void (*set_up_suite)(), (*tear_down_suite)();

    const char* name() const { return test; }
    const char* test_suite_name() const { return suite; }
    const char* test_case_name() const { return suite; }
};

struct UnitTest {
    static UnitTest* GetInstance();
    const TestInfo* current_test_info() const;
};

void InitGoogleTest(int* count, char** words);
inline void InitGoogleTest() {}

}  // namespace testing

namespace npuviz::gtest {

enum class Outcome { PASSES, SKIPS, FAILS, FAILS_AND_RETURNS };

// The builds for the two kinds of core each have a list, and the host runs from one.
inline std::vector<testing::TestInfo>& tests() {
    static std::vector<testing::TestInfo> all;
    return all;
}
int run(const std::vector<testing::TestInfo>& tests);

struct Text {
    std::string text;

    template <class T>
    Text& operator<<(const T& value) {
        std::ostringstream stream;
        stream << value;
        return text += stream.str(), *this;
    }
    Text& operator<<(std::ostream& (*)(std::ostream&)) { return *this << ' '; }
};

// Assigned last, so that the text that the user streams after a check is whole.
struct Verdict {
    Outcome outcome;
    const char* check;

    void operator=(const Text& said) const;
};

template <class T>
bool is_within_4_ulps(T left, T right) {
    for (int step = 0; step < 4 && left != right; ++step) left = std::nextafter(left, right);
    return left == right;
}

}  // namespace npuviz::gtest

#define RUN_ALL_TESTS() npuviz::gtest::run(npuviz::gtest::tests())

#define NPUVIZ_TEST(suite, name, Fixture, Class)                                                              \
    struct Class : Fixture {                                                                                  \
        void TestBody() override;                                                                             \
        static testing::TestInfo info() {                                                                     \
            return {#suite, #name, []() -> testing::Test* { return new Class; }, SetUpTestSuite, TearDownTestSuite}; \
        }                                                                                                     \
    };                                                                                                        \
    static const bool Class##_is_listed = (npuviz::gtest::tests().push_back(Class::info()), true);            \
    void Class::TestBody()
#define TEST(suite, name) NPUVIZ_TEST(suite, name, testing::Test, suite##_##name##_Test)
#define TEST_F(suite, name) NPUVIZ_TEST(suite, name, suite, suite##_##name##_Test)

#define NPUVIZ_VERDICT(outcome, check) \
    npuviz::gtest::Verdict{npuviz::gtest::Outcome::outcome, check} = npuviz::gtest::Text()
#define NPUVIZ_UNLESS(holds) \
    switch (0)               \
    default:                 \
        if (holds) {         \
        } else
#define NPUVIZ_EXPECT(holds, check) NPUVIZ_UNLESS(holds) NPUVIZ_VERDICT(FAILS, "EXPECT_" check)
#define NPUVIZ_ASSERT(holds, check) NPUVIZ_UNLESS(holds) return NPUVIZ_VERDICT(FAILS_AND_RETURNS, "ASSERT_" check)

#define SUCCEED() NPUVIZ_VERDICT(PASSES, "")
#define GTEST_SKIP() return NPUVIZ_VERDICT(SKIPS, "")
#define ADD_FAILURE() NPUVIZ_VERDICT(FAILS, "ADD_FAILURE()")
#define FAIL() return NPUVIZ_VERDICT(FAILS_AND_RETURNS, "FAIL()")

#define EXPECT_TRUE(...) NPUVIZ_EXPECT((__VA_ARGS__), "TRUE(" #__VA_ARGS__ ")")
#define EXPECT_FALSE(...) NPUVIZ_EXPECT(!(__VA_ARGS__), "FALSE(" #__VA_ARGS__ ")")
#define EXPECT_EQ(a, b) NPUVIZ_EXPECT((a) == (b), "EQ(" #a ", " #b ")")
#define EXPECT_NE(a, b) NPUVIZ_EXPECT((a) != (b), "NE(" #a ", " #b ")")
#define EXPECT_LT(a, b) NPUVIZ_EXPECT((a) < (b), "LT(" #a ", " #b ")")
#define EXPECT_LE(a, b) NPUVIZ_EXPECT((a) <= (b), "LE(" #a ", " #b ")")
#define EXPECT_GT(a, b) NPUVIZ_EXPECT((a) > (b), "GT(" #a ", " #b ")")
#define EXPECT_GE(a, b) NPUVIZ_EXPECT((a) >= (b), "GE(" #a ", " #b ")")
#define EXPECT_STREQ(a, b) NPUVIZ_EXPECT(!std::strcmp(a, b), "STREQ(" #a ", " #b ")")
#define EXPECT_FLOAT_EQ(a, b) NPUVIZ_EXPECT(npuviz::gtest::is_within_4_ulps<float>(a, b), "FLOAT_EQ(" #a ", " #b ")")
#define EXPECT_DOUBLE_EQ(a, b) NPUVIZ_EXPECT(npuviz::gtest::is_within_4_ulps<double>(a, b), "DOUBLE_EQ(" #a ", " #b ")")
#define EXPECT_NEAR(a, b, most) NPUVIZ_EXPECT(std::fabs(double(a) - double(b)) <= (most), "NEAR(" #a ", " #b ", " #most ")")

#define ASSERT_TRUE(...) NPUVIZ_ASSERT((__VA_ARGS__), "TRUE(" #__VA_ARGS__ ")")
#define ASSERT_FALSE(...) NPUVIZ_ASSERT(!(__VA_ARGS__), "FALSE(" #__VA_ARGS__ ")")
#define ASSERT_EQ(a, b) NPUVIZ_ASSERT((a) == (b), "EQ(" #a ", " #b ")")
#define ASSERT_NE(a, b) NPUVIZ_ASSERT((a) != (b), "NE(" #a ", " #b ")")
#define ASSERT_LT(a, b) NPUVIZ_ASSERT((a) < (b), "LT(" #a ", " #b ")")
#define ASSERT_LE(a, b) NPUVIZ_ASSERT((a) <= (b), "LE(" #a ", " #b ")")
#define ASSERT_GT(a, b) NPUVIZ_ASSERT((a) > (b), "GT(" #a ", " #b ")")
#define ASSERT_GE(a, b) NPUVIZ_ASSERT((a) >= (b), "GE(" #a ", " #b ")")
#define ASSERT_STREQ(a, b) NPUVIZ_ASSERT(!std::strcmp(a, b), "STREQ(" #a ", " #b ")")
#define ASSERT_FLOAT_EQ(a, b) NPUVIZ_ASSERT(npuviz::gtest::is_within_4_ulps<float>(a, b), "FLOAT_EQ(" #a ", " #b ")")
#define ASSERT_DOUBLE_EQ(a, b) NPUVIZ_ASSERT(npuviz::gtest::is_within_4_ulps<double>(a, b), "DOUBLE_EQ(" #a ", " #b ")")
#define ASSERT_NEAR(a, b, most) NPUVIZ_ASSERT(std::fabs(double(a) - double(b)) <= (most), "NEAR(" #a ", " #b ", " #most ")")
