#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <vector>

#include "passes/pass.h"

namespace cushrink::testing {

using Texts = std::vector<std::string>;

// What each of the named pass's edits makes of the text, in order. The test fails if Clang refuses a text that the pass
// needs parsed.
Texts results_of(std::string_view pass, const std::string& text, Language language = Language::cuda,
                 const Profile* profile = nullptr);

// The same for statements in the body of `__global__ void k(int *p, int n)`, which follows `before`. An edit that stays
// inside the body gives only the body.
Texts results_in_kernel(std::string_view pass, const std::string& body, const std::string& before = {});

// These texts in this order, or this one among others. Only the white space between tokens may differ.
::testing::Matcher<Texts> Are(const Texts& expected);
::testing::Matcher<Texts> Include(const std::string& expected);

}  // namespace cushrink::testing
