#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "reducer/search/search.h"

// Subjects and passes that live in the test's process.

namespace cushrink::testing {

using TextTest = std::function<bool(const std::string&)>;

class ToySubject final : public Subject {
 public:
  explicit ToySubject(TextTest has_fault) : has_fault_(std::move(has_fault)) {}

  std::string name() const override { return "toy"; }
  Verdict judge(const Source& candidate) override;
  Verdict guard(const Source& candidate) override;
  nlohmann::json identity() const override;

  TextTest passes_guard = [](const std::string&) { return true; };
  std::atomic<int> calls = 0;
  std::atomic<int> repeats = 0;  // Candidates whose tokens it had seen before.
  std::atomic<int> most_at_once = 0;

 private:
  TextTest has_fault_;
  std::atomic<int> at_once_ = 0;
  std::mutex mutex_;
  std::map<std::uint64_t, int> seen_;
};

// Replaces each token `from`.
class Rewrite final : public Pass {
 public:
  Rewrite(std::string from, std::string to, Traits traits = {})
      : from_(std::move(from)), to_(std::move(to)), traits_(traits) {
    traits_.needs = Needs::tokens;
  }

  std::string_view name() const override { return from_; }
  std::string_view summary() const override { return to_; }
  Traits traits() const override { return traits_; }
  void propose(const Material& material, Proposals& out) const override;

 private:
  std::string from_;
  std::string to_;
  Traits traits_;
};

// "w0;\nw1;\n" and so on.
std::string numbered_lines(int count);
bool has(const std::string& text, const std::string& part);
// With the named passes, and no pause before a retry.
SearchOptions options_with(const std::vector<std::string>& passes, unsigned jobs);
std::string reduced(const std::string& text, Subject& subject, const SearchOptions& options);

}  // namespace cushrink::testing
