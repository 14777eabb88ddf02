#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "reducer/batch/corpus.h"
#include "reducer/batch/task.h"

namespace cushrink {

// A program whose task is done.
struct Entry {
  Corpus::Member member;
  TaskResult outcome;
};

// Groups the entries that have a fault, and copies each group's best result to bugs/ in the output folder.
void collect_bugs(std::vector<Entry> entries, const std::filesystem::path& output, Corpus& corpus);

// Chooses the programs that cover every feature, and copies them to cover/ in the output folder.
void collect_cover(std::vector<Entry> entries, const std::filesystem::path& input, const std::filesystem::path& output,
                   Corpus& corpus);

}  // namespace cushrink
