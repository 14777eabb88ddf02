#include "reducer/batch/entries.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "reducer/batch/cover.h"
#include "reducer/batch/marks.h"
#include "reducer/batch/programs.h"
#include "reducer/job/folder.h"
#include "support/files.h"

namespace cushrink {
namespace {

std::vector<std::vector<std::string>> all_marks(const std::vector<Entry>& entries) {
  std::vector<std::vector<std::string>> marks(entries.size());
  std::ranges::transform(entries, marks.begin(), [](const Entry& entry) { return entry.outcome.marks; });
  return marks;
}

using Copies = std::map<fs::path, fs::path>;  // What to copy, by its new name in the output folder.

// Puts the copies in the place of those that an earlier run has left in `part`. The user's own files there stay.
void replace_copies(const fs::path& output, const fs::path& part, const Copies& copies) {
  Ledger ledger(output);
  for (const auto& [name, from] : copies) {
    const fs::path file = output / name;
    if (fs::exists(file) && ledger.author_of(name) != Ledger::Author::us && read_file(file) != read_file(from) &&
        ledger.was_found()) {
      refuse_to_replace(file);
    }
  }
  for (const fs::path& name : ledger.names()) {
    if (*name.begin() != part || ledger.author_of(name) != Ledger::Author::us) continue;
    std::error_code not_empty;
    for (fs::path gone = name; !gone.empty() && fs::remove(output / gone, not_empty);) gone = gone.parent_path();
    ledger.enter(name);
  }
  for (const auto& copy : copies) ledger.reserve(copy.first);
  ledger.save();
  for (const auto& [name, from] : copies) {
    fs::create_directories((output / name).parent_path());
    write_file(output / name, read_file(from));
    ledger.enter(name);
  }
  ledger.save();
}

std::uintmax_t size_of(const fs::path& program) {
  std::uintmax_t size = 0;
  for (const fs::path& file : files_of(program)) size += fs::file_size(file);
  return size;
}

}  // namespace

void collect_bugs(std::vector<Entry> entries, const fs::path& output, Corpus& corpus) {
  std::erase_if(entries, [&](const Entry& entry) {
    if (!entry.outcome.report.has_fault()) corpus.clean.push_back(entry.member.program);
    return !entry.outcome.report.has_fault();
  });
  std::ranges::sort(entries, {}, [](const Entry& entry) {
    const Report& report = entry.outcome.report;
    return std::tuple(name(report.cause.kind), !report.reproducer, !report.verified, report.after.tokens,
                      entry.member.program);
  });
  Copies copies;
  std::map<CauseKind, int> groups_of_kind;
  for (const std::vector<std::size_t>& positions : group_by_marks(all_marks(entries))) {
    const Entry& best = entries[positions.front()];
    const Report& report = best.outcome.report;
    Corpus::Group group{fmt::format("bugs/{}-{}", name(report.cause.kind), ++groups_of_kind[report.cause.kind]),
                        report};
    for (const std::size_t position : positions) group.members.push_back(entries[position].member);
    for (const fs::path& file : JobFolder::results_in(output / best.member.folder)) {
      const bool is_for_resuming =
          file.stem() == JobFolder::checkpoint_name || file.filename() == JobFolder::history_name;
      if (!is_for_resuming) copies[group.folder / file.filename()] = file;
    }
    corpus.groups.push_back(std::move(group));
  }
  replace_copies(output, "bugs", copies);
}

void collect_cover(std::vector<Entry> entries, const fs::path& input, const fs::path& output, Corpus& corpus) {
  std::map<std::string, std::uintmax_t> sizes;
  std::set<std::string> features;
  for (const Entry& entry : entries) {
    sizes[entry.member.program] = size_of(input / entry.member.program);
    features.insert(entry.outcome.marks.begin(), entry.outcome.marks.end());
  }
  std::ranges::sort(entries, {},
                    [&](const Entry& entry) { return std::tie(sizes.at(entry.member.program), entry.member.program); });
  const std::vector<std::size_t> kept = smallest_cover(all_marks(entries));
  Corpus::Cover& cover = corpus.cover.emplace(Corpus::Cover{.features = features.size()});
  for (std::size_t position = 0; position < entries.size(); ++position) {
    (std::ranges::binary_search(kept, position) ? cover.kept : cover.dropped)
        .push_back(entries[position].member.program);
  }
  std::ranges::sort(cover.kept);
  std::ranges::sort(cover.dropped);
  Copies copies;
  for (const std::string& program : cover.kept) {
    for (const fs::path& file : files_of(input / program)) {
      const fs::path name = file.lexically_relative(input);
      if (*name.begin() != "..") copies["cover" / name] = file;
    }
  }
  replace_copies(output, "cover", copies);
}

}  // namespace cushrink
