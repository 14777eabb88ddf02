#include <nlohmann/json.hpp>
#include <tuple>

#include "report/report.h"

// A record is stored as the list of its members, so a change here is a change of the checkpoint's format.

namespace cushrink {
namespace {

using nlohmann::json;

auto members(Size& s) { return std::tie(s.tokens, s.lines); }
auto members(Divergence& d) { return std::tie(d.kind, d.failing, d.cuda_error, d.kernel, d.summary, d.rate); }
auto members(Behaviour& b) { return std::tie(b.command, b.output, b.ending, b.ptx, b.sass); }
auto members(Report::Machine& m) {
  return std::tie(m.device, m.architecture, m.gpu, m.driver, m.debug_nvcc, m.release_nvcc, m.system);
}
auto members(Report::Candidates& c) { return std::tie(c.proposed, c.built, c.run, c.accepted); }
auto members(Report::PassRecord& p) { return std::tie(p.name, p.tries, p.successes, p.tokens_gained, p.seconds); }
auto members(Report::Step& s) { return std::tie(s.seconds, s.tokens); }
auto members(Report& r) {
  return std::tie(r.machine, r.divergence, r.debug, r.release, r.notes, r.before, r.run_arguments, r.inputs,
                  r.originals, r.cause, r.after, r.seconds, r.finished, r.reproducer, r.reproducer_debug,
                  r.reproducer_release, r.verified, r.subject, r.guards, r.candidates, r.passes, r.history,
                  r.reproducer_name);
}

template <typename T>
concept Record = requires(T& value) { members(value); };
template <typename T>
concept RecordList = Record<typename T::value_type> && std::ranges::range<T>;
template <typename T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

template <typename T>
json store(T& value) {
  if constexpr (Record<T>) {
    return std::apply([](auto&... member) { return json::array({store(member)...}); }, members(value));
  } else if constexpr (RecordList<T>) {
    json list = json::array();
    for (auto& item : value) list.push_back(store(item));
    return list;
  } else if constexpr (Optional<T>) {
    return value ? store(*value) : json();
  } else {
    return json(value);
  }
}

template <typename T>
void load(const json& stored, T& value) {
  if constexpr (Record<T>) {
    std::size_t index = 0;
    std::apply([&](auto&... member) { (load(stored.at(index++), member), ...); }, members(value));
  } else if constexpr (RecordList<T>) {
    for (const json& item : stored) load(item, value.emplace_back());
  } else if constexpr (Optional<T>) {
    if (!stored.is_null()) load(stored, value.emplace());
  } else {
    stored.get_to(value);
  }
}

}  // namespace

void to_json(json& stored, const Report& report) {
  Report copy = report;
  stored = store(copy);
}

void from_json(const json& stored, Report& report) {
  report = {};
  load(stored, report);
}

}  // namespace cushrink
