#include "oracle/run/noise.h"

#include <cmath>

#include "oracle/run/output_line.h"
#include "support/text.h"

namespace cushrink {
namespace {

bool within_tolerance(std::string_view first, std::string_view second, double tolerance) {
  const std::optional<double> a = value_of(first);
  const std::optional<double> b = value_of(second);
  if (tolerance == 0 || !a || !b || !(contains_any(first, {".", "e", "E"}) || contains_any(second, {".", "e", "E"})))
    return false;
  return std::isfinite(*a - *b) && std::abs(*a - *b) <= tolerance * std::max({1.0, std::abs(*a), std::abs(*b)});
}

// Whether numbers that look like timings are passed over.
enum class Timings { count, pass };

bool lines_agree(const OutputLine& a, const OutputLine& b, const Noise& noise, const CompareOptions& options,
                 Timings timings) {
  const std::string shape = a.shape();
  for (std::size_t word = 0; word < std::max(a.words.size(), b.words.size()); ++word) {
    const bool in_both = word < std::min(a.words.size(), b.words.size());
    if (in_both && a.words[word] == b.words[word]) continue;
    for (std::size_t start = 1; start <= word && !noise.tails.empty(); ++start)
      if (noise.tails.contains(a.shape(start))) return true;
    if (!in_both || !is_number(a.words[word]) || !is_number(b.words[word])) return false;
    if (is_address(a.words[word]) && is_address(b.words[word])) continue;
    if (!noise.numbers.contains({shape, word}) && (timings == Timings::count || !a.is_timing(word)) &&
        !within_tolerance(a.words[word], b.words[word], options.tolerance)) {
      return false;
    }
  }
  return true;
}

using Lines = std::vector<std::string_view>;

std::optional<DifferingLines> compare_lines(const Lines& first, const Lines& second, const Noise& noise,
                                            const CompareOptions& options, Timings timings) {
  for (std::size_t i = 0; i < std::max(first.size(), second.size()); ++i) {
    if (i >= first.size()) return DifferingLines{{}, std::string(second[i])};
    if (i >= second.size()) return DifferingLines{std::string(first[i]), {}};
    if (first[i] != second[i] && !lines_agree({first[i], i}, {second[i], i}, noise, options, timings))
      return DifferingLines{std::string(first[i]), std::string(second[i])};
  }
  return {};
}

void learn_line(Noise& noise, const OutputLine& a, const OutputLine& b, std::string_view text,
                const CompareOptions& options) {
  const std::size_t known = noise.numbers.size() + noise.tails.size();
  for (std::size_t word = 0; word < std::min(a.words.size(), b.words.size()); ++word) {
    if (a.words[word] == b.words[word]) continue;
    if (!is_number(a.words[word]) || !is_number(b.words[word])) {
      if (options.same_data && word > 0) noise.tails.insert(a.shape(word));
      break;
    }
    if (options.same_data || is_address(a.words[word]) || (options.reads_clock && a.is_timing(word)))
      noise.numbers.emplace(a.shape(), word);
  }
  if (noise.example.empty() && noise.numbers.size() + noise.tails.size() > known) noise.example = text;
}

}  // namespace

void learn_noise(Noise& noise, std::string_view first, std::string_view second, const CompareOptions& options) {
  const Lines a = lines_of(first);
  const Lines b = lines_of(second);
  // Lines are paired from the start and from the end, for as long as they begin alike.
  const std::size_t pairs = std::min(a.size(), b.size());
  const auto learn = [&](std::size_t i, std::size_t j) {
    if (a[i] == b[j]) return true;
    const OutputLine left(a[i], i);
    const OutputLine right(b[j], j);
    if (a.size() != b.size() && left.shape() != right.shape()) return false;
    learn_line(noise, left, right, a[i], options);
    return true;
  };
  std::size_t paired = 0;
  while (paired < pairs && learn(paired, paired)) ++paired;
  for (std::size_t back = 1; paired < pairs && learn(a.size() - back, b.size() - back); ++back) ++paired;
}

std::optional<DifferingLines> first_difference(std::string_view first, std::string_view second, const Noise& noise,
                                               const CompareOptions& options) {
  const auto compare = [&](Timings timings) {
    Lines a = lines_of(first);
    Lines b = lines_of(second);
    std::optional<DifferingLines> difference = compare_lines(a, b, noise, options, timings);
    if (!difference || !options.any_order) return difference;
    std::ranges::sort(a);
    std::ranges::sort(b);
    return compare_lines(a, b, noise, options, timings) ? difference : std::nullopt;
  };
  std::optional<DifferingLines> difference = compare(options.reads_clock ? Timings::pass : Timings::count);
  if (difference || !options.reads_clock || (options.same_data && noise.guesses_timings)) return difference;
  difference = compare(Timings::count);
  if (difference) difference->only_timings = true;
  return difference;
}

}  // namespace cushrink
