// Runs the tests of a program that is written for GoogleTest. A check that fails is a finding at its line.
#include <fnmatch.h>

#include "device/gtest/gtest.h"
#include "places.h"

namespace npuviz::gtest {
namespace {

std::string filter = "*";
const testing::TestInfo* current = nullptr;
Outcome worst = Outcome::PASSES;

std::string full_name(const testing::TestInfo& test) { return text_of("%s.%s", test.suite, test.test); }

bool matches_any(const std::string& patterns, const std::string& name) {
    std::istringstream list(patterns);
    for (std::string pattern; std::getline(list, pattern, ':');) {
        if (!fnmatch(pattern.c_str(), name.c_str(), 0)) return true;
    }
    return false;
}

bool is_chosen(const testing::TestInfo& test) {
    const size_t minus = std::min(filter.find('-'), filter.size());
    const std::string name = full_name(test), excluded = filter.substr(std::min(minus + 1, filter.size()));
    return matches_any(minus ? filter.substr(0, minus) : "*", name) &&
           !matches_any(excluded + ":DISABLED_*:*.DISABLED_*", name);
}

void run_one(const testing::TestInfo& test) {
    current = &test, worst = Outcome::PASSES;
    const std::unique_ptr<testing::Test> fixture(test.make());
    fixture->SetUp();
    if (worst == Outcome::PASSES || worst == Outcome::FAILS) fixture->TestBody();
    fixture->TearDown();
    const char* word = worst == Outcome::PASSES ? "      OK" : worst == Outcome::SKIPS ? " SKIPPED" : " FAILED ";
    std::printf("[ %s ] %s\n", word, full_name(test).c_str());
    current = nullptr;
}

}  // namespace

void Verdict::operator=(const Text& said) const {
    worst = std::max(worst, outcome);
    if (outcome < Outcome::FAILS) return;
    const Message failure{current ? "google-test.failed" : "google-test.failed-outside",
                          {{"test", current ? full_name(*current) : ""}, {"check", check}}};
    report_error("mismatch", said.text.empty() ? failure : sentences({failure, said.text}));
}

int run(const std::vector<testing::TestInfo>& tests) {
    std::vector<testing::TestInfo> chosen;
    std::copy_if(tests.begin(), tests.end(), std::back_inserter(chosen), is_chosen);
    if (chosen.empty()) {
        ask::refuse(here().place->id,
                    text_of("none of the program's %zu tests matches --gtest_filter=%s", tests.size(), filter.c_str()));
    }
    size_t passed = 0, failed = 0;
    for (size_t at = 0; at < chosen.size(); ++at) {
        const auto shares_suite = [&](size_t other) {
            return other < chosen.size() && !std::strcmp(chosen[at].suite, chosen[other].suite);
        };
        if (!shares_suite(at - 1)) chosen[at].set_up_suite();
        run_one(chosen[at]);
        passed += worst == Outcome::PASSES, failed += worst >= Outcome::FAILS;
        if (!shares_suite(at + 1)) chosen[at].tear_down_suite();
    }
    std::printf("[  PASSED  ] %zu of %zu tests\n", passed, chosen.size());
    return failed > 0;
}

}  // namespace npuviz::gtest

namespace testing {

using namespace npuviz::gtest;

bool Test::HasFailure() { return worst >= Outcome::FAILS; }
bool Test::HasFatalFailure() { return worst == Outcome::FAILS_AND_RETURNS; }
const TestInfo* UnitTest::current_test_info() const { return current; }

UnitTest* UnitTest::GetInstance() {
    static UnitTest only;
    return &only;
}

void InitGoogleTest(int* count, char** words) {
    constexpr std::string_view OPTION = "--gtest_filter=";
    const auto is_taken = [&](std::string_view word) {
        if (word.substr(0, OPTION.size()) != OPTION) return false;
        return filter = word.substr(OPTION.size()), true;
    };
    *count = std::remove_if(words, words + *count, is_taken) - words;
    words[*count] = nullptr;
}

}  // namespace testing
