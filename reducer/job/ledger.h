#pragma once

#include <map>
#include <string>

#include "support/files.h"

namespace cushrink {

// Which files of an output folder we wrote. Only those may be removed or replaced. It is kept in the folder.
class Ledger {
 public:
  enum class Author { us, us_then_user, user };

  explicit Ledger(fs::path folder);

  // Version 0.1 kept none, and a copy of the folder may have left it behind.
  bool was_found() const { return was_found_; }
  std::vector<fs::path> names() const;

  // Of a file that exists. Names are relative to the folder.
  Author author_of(const fs::path& name) const;

  // The file is ours as it is now. One that does not exist is struck out.
  void enter(const fs::path& name);
  // Whatever comes to have this name is ours, so that a job that is killed loses no claim.
  void reserve(const fs::path& name);
  void save() const;

 private:
  std::string fingerprint(const fs::path& name) const;

  fs::path folder_;
  std::map<fs::path, std::string> fingerprints_;
  bool was_found_ = false;
};

// Throws UsageError, which asks the user to move the file.
[[noreturn]] void refuse_to_replace(const fs::path& file);

}  // namespace cushrink
