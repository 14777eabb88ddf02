#include "kernels.h"

#include <gtest/gtest.h>

#include "helpers/paths.h"

namespace cushrink::testing {
namespace {

std::vector<std::string> kernel_files() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(project_file("tests/emulator/kernels"))) {
    if (entry.path().extension() == ".cu" || entry.path().extension() == ".ptx")
      names.push_back(entry.path().filename());
  }
  return names;
}

class Kernels : public ::testing::TestWithParam<std::string> {};

TEST_P(Kernels, GiveWhatAGpuGivesWithNoFinding) {
  const std::vector<Trial> trials = read_trials(project_file("tests/emulator/kernels/" + GetParam()));
  ASSERT_FALSE(trials.empty());
  for (const Trial& trial : trials) {
    SCOPED_TRACE(trial.text);
    for (const Build build : {Build::release, Build::debug}) {
      if (build == Build::debug && trial.forms[0].is_ptx) continue;
      std::vector<Words> outputs;
      outputs.reserve(trial.forms.size());
      for (const KernelForm& form : trial.forms) outputs.push_back(run_on_emulator(form.built(build), true));
      EXPECT_EQ(digest(outputs), trial.answer);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Kernels, ::testing::ValuesIn(kernel_files()),
                         [](const auto& file) { return std::filesystem::path(file.param).stem().string(); });

}  // namespace
}  // namespace cushrink::testing
