#include <fmt/format.h>

#include <algorithm>

#include "report/html.h"
#include "report/html_parts.h"
#include "report/text.h"

namespace cushrink::html {
namespace {

constexpr double left = 60;
constexpr double right = 590;
constexpr double top = 24;
constexpr double bottom = 200;

std::string label(double x, double y, std::string_view anchor, std::string_view text) {
  return text_element(fmt::format("text x={:.0f} y={:.0f} text-anchor={}", x, y, anchor), text);
}

}  // namespace

std::string size_chart(const Report& report) {
  if (report.history.empty()) return {};
  const double seconds = std::max({report.seconds, report.history.back().seconds, 0.1});
  const std::size_t most = std::max(
      {std::ranges::max(report.history, {}, &Report::Step::tokens).tokens, report.before.tokens, std::size_t{1}});
  const auto x = [&](double time) { return left + (right - left) * time / seconds; };
  const auto y = [&](std::size_t tokens) { return bottom - (bottom - top) * tokens / most; };

  std::string steps = fmt::format("M{} {:.1f}", left, y(report.before.tokens));
  for (const Report::Step& step : report.history)
    steps += fmt::format("H{:.1f}V{:.1f}", x(step.seconds), y(step.tokens));
  const std::size_t last = report.history.back().tokens;
  return element(
      R"(svg viewBox="0 0 600 224" role=img aria-label="Size over time")",
      fmt::format(R"(<path d="M{} {}V{}H{}"/><path class=size d="{}H{}"/>)", left, top, bottom, right, steps, right) +
          label(left, top - 10, "middle", "tokens") + label(left - 6, top + 8, "end", std::to_string(most)) +
          label(left - 6, bottom, "end", "0") + label(right, y(last) - 6, "end", std::to_string(last)) +
          label(left, bottom + 18, "start", "0 s") + label(right, bottom + 18, "end", duration_text(seconds)));
}

}  // namespace cushrink::html
