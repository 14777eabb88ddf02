#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "helpers/command_line.h"
#include "helpers/paths.h"

namespace cushrink::testing {

// A program, and what `cushrink check` has to say of it.
struct Row {
  std::string name;
  int exit = 0;
  std::string cause = "unknown";
  std::vector<int> lines;  // The finding's lines, or the cause's. Any if empty.
  std::string says;        // Somewhere in the output.
  std::vector<std::string> options;
};

inline std::ostream& operator<<(std::ostream& out, const Row& row) { return out << row.name; }

inline const auto name_of_row = [](const auto& info) {
  std::string name = info.param.name + std::to_string(info.index);
  std::ranges::replace_if(name, [](char letter) { return letter == '-' || letter == '/'; }, '_');
  return name;
};

class CaseTest : public CommandLineTest {
 protected:
  static std::string sample(const std::string& name) { return project_file("tests/cases/samples/" + name + ".cu"); }

  // Gives the report, or null if the program was refused.
  nlohmann::json expect_check(const std::string& file, const Row& row) const {
    Words words{"check", file, "--json", "--device", "emulator", "-j", "2"};
    words.insert(words.end(), row.options.begin(), row.options.end());
    const ProcessResult result = cushrink(words);
    EXPECT_EQ(result.code, row.exit) << result.err;
    EXPECT_THAT(result.err + result.out, ::testing::HasSubstr(row.says));
    EXPECT_THAT(result.err, ::testing::Not(::testing::HasSubstr("NVIDIA")));
    if (result.code > 1) return {};
    nlohmann::json report = nlohmann::json::parse(result.out);
    const nlohmann::json& cause = report["cause"];
    EXPECT_EQ(cause["kind"], row.cause) << result.err;
    std::set<int> lines;
    if (cause["line"].is_number()) lines.insert(cause["line"].get<int>());
    if (cause["finding"].is_object())
      for (const nlohmann::json& access : cause["finding"]["accesses"]) lines.insert(access["line"].get<int>());
    EXPECT_THAT(lines, ::testing::IsSupersetOf(row.lines)) << result.err;
    return report;
  }

  // Reduces the file, and expects a fix for it and a verified reproducer with a twin.
  nlohmann::json expect_twin(const std::string& file, int most_lines, const Words& options = {}) const {
    Words words{"reduce", file, "--json", "--device", "emulator", "-j", "2", "-o", "out"};
    // They make over half of all candidates, and gain the last few tokens.
    words.emplace_back(
        "--remove-pass=remove-brackets,remove-items,remove-lines,remove-list-items,remove-tokens,replace-by-deep-"
        "operand,replace-by-variable,shrink-equal-literals,shrink-literals,sweep-literals,vary-operands,vary-"
        "operators");
    words.insert(words.end(), options.begin(), options.end());
    const ProcessResult result = cushrink(words);
    EXPECT_EQ(result.code, 0) << result.err;
    nlohmann::json report = read_json("out/report.json");
    EXPECT_TRUE(report["verified"]) << result.err;
    EXPECT_LE(report["size"]["after"]["lines"], most_lines) << read("out/repro.cu");
    EXPECT_EQ(report["cause"]["fixes"][0]["removes_fault"], true);
    EXPECT_TRUE(fs::exists(folder_ / "out/fixed.cu"));
    return report;
  }

  // The twin only adds this statement.
  nlohmann::json expect_reduction(const std::string& file, const std::string& statement, int most_lines,
                                  const Words& options = {}) const {
    nlohmann::json report = expect_twin(file, most_lines, options);
    const std::string twin = squeezed(read("out/fixed.cu"));
    const std::size_t at = twin.find(squeezed(statement));
    EXPECT_NE(at, std::string::npos) << twin;
    const std::string reproducer = squeezed(read("out/repro.cu"));
    bool only_adds_it = false;
    for (std::size_t place = at; place != std::string::npos; place = twin.find(squeezed(statement), place + 1))
      only_adds_it |= reproducer.ends_with(std::string(twin).erase(place, squeezed(statement).size()));
    EXPECT_TRUE(only_adds_it) << report["reproducer"]["diff"];
    return report;
  }

 private:
  static std::string squeezed(std::string text) {
    std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
    return text;
  }
};

}  // namespace cushrink::testing
