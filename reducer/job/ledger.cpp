#include "reducer/job/ledger.h"

#include <fmt/format.h>

#include <algorithm>

#include "source/tokens.h"
#include "support/errors.h"
#include "support/text.h"

namespace cushrink {
namespace {

// After its heading, each line is a fingerprint, a space and a name.
constexpr const char* ledger_name = ".cushrink-files";
constexpr std::string_view heading = "# The files that cushrink wrote here, format 1.";
constexpr std::string_view reserved = "*";

}  // namespace

Ledger::Ledger(fs::path folder) : folder_(std::move(folder)), was_found_(fs::is_regular_file(folder_ / ledger_name)) {
  const std::string text = was_found_ ? read_file(folder_ / ledger_name) : "";
  for (const std::string_view line : lines_of(text)) {
    const std::size_t space = line.find(' ');
    const fs::path name = line.substr(space + 1);
    const bool leads_out = name.is_absolute() || std::ranges::count(name, "..") > 0;
    if (line != heading && space != line.npos && !leads_out) fingerprints_[name] = line.substr(0, space);
  }
}

std::vector<fs::path> Ledger::names() const {
  std::vector<fs::path> names;
  names.reserve(fingerprints_.size());
  for (const auto& entry : fingerprints_) names.push_back(entry.first);
  return names;
}

std::string Ledger::fingerprint(const fs::path& name) const {
  return fmt::format("{:016x}", fs::is_regular_file(folder_ / name) ? stable_hash(read_file(folder_ / name)) : 0);
}

Ledger::Author Ledger::author_of(const fs::path& name) const {
  const auto found = fingerprints_.find(name);
  if (found == fingerprints_.end() || fs::is_directory(folder_ / name)) return Author::user;
  return found->second == reserved || found->second == fingerprint(name) ? Author::us : Author::us_then_user;
}

void Ledger::enter(const fs::path& name) {
  fingerprints_.erase(name);
  if (fs::exists(folder_ / name)) fingerprints_[name] = fingerprint(name);
}

void Ledger::reserve(const fs::path& name) { fingerprints_[name] = reserved; }

void Ledger::save() const {
  std::string text = std::string(heading) + '\n';
  for (const auto& [name, fingerprint] : fingerprints_) text += fmt::format("{} {}\n", fingerprint, name.string());
  if (fingerprints_.empty()) {
    fs::remove(folder_ / ledger_name);
  } else {
    replace_file(folder_ / ledger_name, text);
  }
}

void refuse_to_replace(const fs::path& file) {
  throw UsageError(fmt::format(
      "{} is in the way, and is not as cushrink wrote it. Move it, or name another folder with -o.", file.string()));
}

}  // namespace cushrink
