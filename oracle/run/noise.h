#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace cushrink {

// What is known about two outputs besides their text.
struct CompareOptions {
  bool same_data = false;    // The device gave both runs the same results, so it explains no difference.
  bool any_order = false;    // Threads print, in an order that nothing promises.
  bool reads_clock = false;  // The program can time itself.
  double tolerance = 0;      // Relative, and absolute below 1. For numbers with a point or an exponent.
};

// The parts of a program's output that change from run to run of one build. Lines are told apart by their shape:
// their words, with a mark for each number.
struct Noise {
  std::set<std::pair<std::string, std::size_t>> numbers;  // A shape, and the index of a word in it.
  std::set<std::string> tails;                            // The start of a shape, after which anything may follow.
  std::string example;                                    // A line with noise in it.
  // Where the device's data is the same, a number that looks like a timing is noise even if no run has shown it.
  bool guesses_timings = true;

  bool empty() const { return numbers.empty() && tails.empty(); }
};

// Adds what differs between two runs of one build. Unless the data is the same, that is only timings and addresses:
// any other change may be the fault showing.
void learn_noise(Noise& noise, std::string_view first, std::string_view second, const CompareOptions& options);

// The first lines that differ by more than noise. One is missing if its output has ended.
struct DifferingLines {
  std::optional<std::string> first;
  std::optional<std::string> second;
  bool only_timings = false;  // Nothing differs but numbers that look like timings. A line that does comes first.
};
std::optional<DifferingLines> first_difference(std::string_view first, std::string_view second, const Noise& noise,
                                               const CompareOptions& options);

}  // namespace cushrink
