#include "passes/ptx/change.h"

#include <algorithm>

#include "passes/ptx/opcodes.h"

namespace cushrink::ptx {
namespace {

// Without a bound, the edits of one long chain of instructions would take quadratic room.
constexpr std::size_t most_removed_with_an_edit = 100;

}  // namespace

std::vector<std::size_t> Change::reads_of(std::size_t statement) const {
  if (const auto changed = reads_.find(statement); changed != reads_.end()) return changed->second;
  std::vector<std::size_t> reads;
  for (const Mention& mention : function_.mentions(statement)) {
    const bool is_reader = std::ranges::binary_search(function_.names()[mention.name].readers, statement);
    if (mention.role != Mention::Role::result && is_reader) reads.push_back(mention.name);
  }
  return reads;
}

void Change::set_reads(std::size_t statement, std::vector<std::size_t> reads) {
  for (const std::size_t name : reads_of(statement)) {
    --added_readers_[name];
    dropped_.push_back(name);
  }
  for (const std::size_t name : reads) ++added_readers_[name];
  reads_[statement] = std::move(reads);
}

bool Change::is_unread(std::size_t name) const {
  const auto added = added_readers_.find(name);
  return std::ssize(function_.names()[name].readers) + (added == added_readers_.end() ? 0 : added->second) == 0;
}

void Change::remove(std::size_t statement) {
  set_reads(statement, {});
  removed_.insert(statement);
}

void Change::rewrite(std::size_t statement, Snippet text, const std::vector<std::size_t>& reads) {
  const Statement& old = function_[statement];
  replace(statement, function_.through(old.word, old.text), std::move(text), reads);
}

void Change::replace(std::size_t statement, std::string_view part, Snippet text,
                     const std::vector<std::size_t>& reads) {
  const Range range = function_.range(part);
  std::vector<std::size_t> all = reads_of(statement);
  for (const Mention& mention : function_.mentions(statement)) {
    if (mention.role == Mention::Role::result || !range.contains(function_.range(mention.operand->name))) continue;
    if (const auto read = std::ranges::find(all, mention.name); read != all.end()) all.erase(read);
  }
  all.insert(all.end(), reads.begin(), reads.end());
  set_reads(statement, std::move(all));
  edits_[statement] += Edit::replace(range, std::move(text));
}

Edit Change::edit() {
  const auto is_unused = [&](const Mention& mention) {
    return mention.role != Mention::Role::result || is_unread(mention.name);
  };
  for (const std::size_t most = removed_.size() + most_removed_with_an_edit;
       !dropped_.empty() && removed_.size() < most;) {
    const std::size_t name = dropped_.back();
    dropped_.pop_back();
    if (!is_unread(name)) continue;
    for (const std::size_t writer : function_.names()[name].writers) {
      if (function_.is_pure(writer) && std::ranges::all_of(function_.mentions(writer), is_unused)) remove(writer);
    }
  }
  return collect();
}

void Change::remove_unreachable() {
  bool is_reached = true;
  for (std::size_t index = 0; index < function_.size(); ++index) {
    const Statement& statement = function_[index];
    if (statement.kind == Statement::Kind::label) {
      is_reached |= !is_unread(function_.label_at(index));
    } else if (statement.kind == Statement::Kind::instruction && !is_reached) {
      remove(index);
    } else if (steers(statement) && !removed_.contains(index)) {
      const auto guard = function_.name_in(index, statement.guard);
      is_reached = guard && std::ranges::count(reads_of(index), *guard) != 0;
    }
  }
}

std::vector<bool> Change::needed_by(std::vector<std::size_t> roots) const {
  std::vector<bool> needed(function_.size());
  std::vector<bool> seen(function_.names().size());
  while (!roots.empty()) {
    const std::size_t statement = roots.back();
    roots.pop_back();
    if (needed[statement] || removed_.contains(statement)) continue;
    needed[statement] = true;
    for (const std::size_t name : reads_of(statement)) {
      const std::vector<std::size_t>& writers = function_.names()[name].writers;
      if (!seen[name]) roots.insert(roots.end(), writers.begin(), writers.end());
      seen[name] = true;
    }
  }
  return needed;
}

Edit Change::keeping(const std::vector<bool>& needed) {
  for (const std::size_t index : function_.instructions()) {
    if (!needed[index]) removed_.insert(index);
  }
  return collect();
}

Edit Change::swept() {
  remove_unreachable();
  std::vector<std::size_t> effects = function_.instructions();
  std::erase_if(effects, [&](std::size_t index) { return function_.is_pure(index); });
  return keeping(needed_by(std::move(effects)));
}

Edit Change::sliced_for(std::size_t statement) {
  remove_unreachable();
  std::vector<std::size_t> roots = function_.instructions();
  std::erase_if(roots, [&](std::size_t index) { return index != statement && !steers(function_[index]); });
  const std::vector<bool> needed = needed_by(std::move(roots));
  const bool needs_memory = std::ranges::any_of(function_.instructions(), [&](std::size_t index) {
    return needed[index] && !edits_.contains(index) && reads_scratch_memory(function_[index]);
  });
  return needs_memory ? swept() : keeping(needed);
}

// Neighbouring removals are joined, which keeps a large edit small.
Edit Change::collect() const {
  Edit all;
  for (const std::size_t statement : removed_) {
    const Range range = removal_of(function_.source, function_[statement].text).replacements[0].range;
    if (!all.replacements.empty() && all.replacements.back().range.end == range.begin) {
      all.replacements.back().range.end = range.end;
    } else {
      all += Edit::remove(range);
    }
  }
  for (const auto& [statement, edit] : edits_) {
    if (!removed_.contains(statement)) all += edit;
  }
  return all;
}

}  // namespace cushrink::ptx
