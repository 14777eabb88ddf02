#include "oracle/run/trace.h"

#include <utility>

#include "emulator/runtime/traced_finding.h"
#include "oracle/run/processes.h"
#include "source/symbol_name.h"
#include "support/text.h"

namespace cushrink {
namespace {

// One line's fields, taken in order.
class Fields {
 public:
  explicit Fields(std::string_view line) : fields_(pieces_of(line, '\t')) {}

  std::string text() { return std::string(next_ < fields_.size() ? fields_[next_++] : ""); }
  std::uint64_t number() { return std::strtoull(text().c_str(), nullptr, 10); }
  int small() { return static_cast<int>(number()); }
  emulator::Dim3 dim3() { return {index(), index(), index()}; }
  std::uint32_t index() { return static_cast<std::uint32_t>(number()); }
  Trace::Failure failure() { return {small(), number(), text()}; }

 private:
  std::vector<std::string_view> fields_;
  std::size_t next_ = 0;
};

struct Reader {
  Trace trace;
  Trace::Snapshot begun;

  void read_run(const std::string& event, Fields& fields) {
    if (event == "kernel") trace.kernels.push_back(fields.text());
    if (event == "launch") trace.launches.push_back(fields.index());
    if (event == "launch" && trace.launches.back() >= trace.kernels.size()) trace.launches.pop_back();
    if (event == "wider" && !trace.launches.empty()) trace.widest[trace.launches.back()] = trace.launches.size() - 1;
    if (event == "fault" && !trace.fault) trace.fault = fields.failure();
    if (event == "refused" && !trace.refusal) trace.refusal = fields.failure();
    if (event == "data") trace.data = trace.data.value_or(0) + fields.number();  // Host threads may copy in any order.
    if (event == "allocated") trace.device_bytes = fields.number();
    if (event == "resident") trace.host_bytes = fields.number();
    if (event == "out-of-memory") trace.out_of_memory = true;
    if (event == "lost-device") trace.lost_device = fields.text();
    if (event == "pinned") trace.pinned.insert(fields.text());
    if (event == "varying") trace.varying.insert(fields.text());
  }

  void read_emulation(const std::string& event, Fields& fields) {
    if (event == "instructions") trace.instructions = fields.number();
    if (event == "out-of-budget") trace.out_of_budget = true;
    if (event == "skimmed" && !trace.skimmed) trace.skimmed = fields.number();
    if (event == "deadlock") trace.deadlock = true;
    if (event == "other-ptx") trace.used_other_ptx = true;
    if (event == "needs-gpu") trace.needs_gpu = "it " + fields.text();
    if (event == "called-from") trace.refused_at.push_back({fields.text(), fields.small()});
    if (event == "unsupported") trace.needs_gpu = fields.text();
  }

  void read_finding(const std::string& event, Fields& fields) {
    if (event != "finding") return;
    const std::uint64_t launch = fields.number();
    if (auto finding = protocol::finding_in(fields.text())) trace.findings.push_back({std::move(*finding), launch});
  }

  void read_step(const std::string& event, Fields& fields) {
    if (event == "step") {
      const std::uint64_t launch = fields.number();
      trace.steps[launch] = {fields.small(), fields.number()};
    } else if (event == "memory" && !trace.steps.empty()) {
      const std::string block = readable_name(fields.text());
      trace.steps.rbegin()->second.memory[block] += fields.number();
    } else if (event == "parameter") {
      begun.parameter_sizes.push_back(fields.number());
    } else if (event == "buffer") {
      begun.buffers.push_back({fields.number(), fields.number(), fields.number() != 0, fields.text()});
    } else if (event == "snapshot") {
      trace.snapshot = {true,
                        fields.dim3(),
                        fields.dim3(),
                        fields.number(),
                        fields.number(),
                        std::exchange(begun.parameter_sizes, {}),
                        std::exchange(begun.buffers, {}),
                        fields.dim3(),
                        fields.number() != 0,
                        fields.number(),
                        fields.number()};
    }
  }
};

Trace read_process(const std::vector<std::string_view>& lines) {
  Reader reader;
  for (const std::string_view line : lines) {
    Fields fields(line);
    const std::string event = fields.text();
    reader.read_run(event, fields);
    reader.read_emulation(event, fields);
    reader.read_finding(event, fields);
    reader.read_step(event, fields);
  }
  return std::move(reader.trace);
}

}  // namespace

Trace parse_trace(std::string_view text) {
  std::vector<Trace> processes;
  for (const auto& lines : lines_by_process(text)) processes.push_back(read_process(lines));
  return merge_processes(std::move(processes));
}

}  // namespace cushrink
