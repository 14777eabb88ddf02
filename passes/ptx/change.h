#pragma once

#include <map>
#include <set>
#include <vector>

#include "passes/ptx/function.h"

namespace cushrink::ptx {

// Builds an edit of one function that also removes the instructions which it leaves without a use. Most of a PTX
// function serves some other instruction, so one such edit does the work of many.
class Change {
 public:
  explicit Change(const Function& function) : function_(function) {}

  void remove(std::size_t statement);
  // The new text reads these names, and writes what the old one wrote. It keeps the guard.
  void rewrite(std::size_t statement, Snippet text, const std::vector<std::size_t>& reads);
  // Replaces a part of a statement, and so some of its mentions, by text that reads these names.
  void replace(std::size_t statement, std::string_view part, Snippet text, const std::vector<std::size_t>& reads = {});

  // With the pure instructions whose last reader has gone.
  Edit edit();
  // With all instructions that cannot be reached or that no effect needs, even if they were so before. This costs time
  // in proportion to the function.
  Edit swept();
  // The same, but the only effects that count are control and this statement's, unless it needs others through memory.
  Edit sliced_for(std::size_t statement);

 private:
  std::vector<std::size_t> reads_of(std::size_t statement) const;
  void set_reads(std::size_t statement, std::vector<std::size_t> reads);
  bool is_unread(std::size_t name) const;
  void remove_unreachable();
  std::vector<bool> needed_by(std::vector<std::size_t> roots) const;
  Edit keeping(const std::vector<bool>& needed);
  Edit collect() const;

  const Function& function_;
  std::set<std::size_t> removed_;
  std::map<std::size_t, Edit> edits_;
  std::map<std::size_t, std::vector<std::size_t>> reads_;  // Of the statements that were changed.
  std::map<std::size_t, int> added_readers_;               // By name.
  std::vector<std::size_t> dropped_;                       // Names that have lost a reader.
};

}  // namespace cushrink::ptx
