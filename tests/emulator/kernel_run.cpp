#include "kernel_run.h"

namespace cushrink::testing {
namespace {

std::string line_of(const emulator::Site& site) {
  for (const emulator::Location& location : site.stack) {
    if (location.file.ends_with("test.cu")) return std::to_string(location.line);
  }
  return "?";
}

}  // namespace

KernelRun run_ptx(const std::string& ptx, emulator::LaunchRequest request, std::size_t size) {
  const auto module = std::make_shared<const emulator::Module>(ptx);
  emulator::Device device(true);
  device.load(module);
  const emulator::Address p = device.allocate(size * sizeof(int));
  device.fill(p, std::byte{0}, size * sizeof(int));
  const auto parameters = std::as_bytes(std::span(&p, 1));
  request.kernel = "k";
  request.parameters.assign(parameters.begin(), parameters.end());
  KernelRun run{device.launch(*module, request), Ints(size)};
  device.read(p, std::as_writable_bytes(std::span(run.memory)));
  for (const emulator::Finding& finding : run.findings) {
    run.found.push_back(std::string(name(finding.kind)) + " " + line_of(finding.site) +
                        (finding.other ? "/" + line_of(*finding.other) : ""));
  }
  return run;
}

KernelRun run_source(const std::string& source, const emulator::LaunchRequest& request, std::size_t size, Build build) {
  const std::string prefix = "#define KERNEL extern \"C\" __global__ void k(int* p)\n#define T threadIdx.x\n#line 1\n";
  return run_ptx(compile(prefix + source, build).ptx, request, size);
}

Lines explain(const KernelRun& run) {
  Lines lines = run.found;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const emulator::Finding& finding = run.findings[i];
    if (finding.detail != emulator::Finding::Detail::none) lines[i] += " " + std::string(name(finding.detail));
    if (finding.warning) lines[i] += " ?";
  }
  return lines;
}

std::string ptx_kernel(const std::string& body, const std::string& declarations) {
  return ".version 8.0\n.target sm_90\n.address_size 64\n" + declarations +
         "\n.entry k(.param .u64 out) {\n.reg .b64 p, rd<4>; .reg .b32 r<4>; .reg .pred q<4>; ld.param.u64 p, "
         "[out];\n" +
         body + "\nret;\n}\n.file 1 \"test.cu\"\n";
}

}  // namespace cushrink::testing
