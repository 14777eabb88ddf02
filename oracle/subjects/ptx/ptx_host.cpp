#include "oracle/subjects/ptx/ptx_host.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "oracle/launch/bytes.h"
#include "source/symbol_name.h"

namespace cushrink::ptx {
namespace {

constexpr std::size_t most_spelled_words = 32;
constexpr std::size_t default_shared_bytes = 48 << 10;

using Bytes = std::span<const std::byte>;

std::uint64_t bits_at(Bytes bytes, std::size_t at, std::size_t size) {
  return launch::load_bits(bytes.subspan(at, std::min(size, bytes.size() - at)));
}

class HostWriter {
 public:
  explicit HostWriter(const Launch& launch) : launch_(launch) {
    for (const std::vector<std::byte>& parameter : launch.parameters) use_targets_of(parameter);
    for (std::size_t i = 0; i < launch.buffers.size(); i++) {
      if (!launch.buffers[i].variable.empty() && !launch::all_zero(launch.buffers[i].bytes)) use(i);
    }
  }

  HostProgram write(const std::optional<launch::Difference>& difference) {
    std::optional<std::size_t> shown;
    for (std::size_t i = 0; difference && i < launch_.buffers.size(); i++) {
      const std::string& variable = difference->variable;
      if (variable.empty() ? i == difference->buffer : readable_name(launch_.buffers[i].variable) == variable)
        shown = i;
    }
    if (shown) use(*shown);
    line("CUcontext context;\n  CUmodule module;\n  CUfunction kernel;");
    line("cuInit(0);\n  cuDevicePrimaryCtxRetain(&context, 0);\n  cuCtxSetCurrent(context);");
    line(R"(if (cuModuleLoad(&module, argc > 1 ? argv[1] : "repro.ptx")) return puts("cannot load the kernel");)");
    line("cuModuleGetFunction(&kernel, module, \"{}\");", launch_.kernel);
    for (const std::size_t i : used_) place(i);
    for (const std::size_t i : used_) fill(i);
    start_kernel();
    line("if (!error) error = cuCtxSynchronize();");
    line(R"(if (error) printf("CUDA error %d\n", error);)");
    if (shown) {
      line("cuMemcpyDtoH(host{0}, device{0}, {1});", *shown, launch_.buffers[*shown].bytes.size());
      line(R"(printf("%#x\n", host{}[{}]);)", *shown, difference->offset / 4);
    }
    line("return error != CUDA_SUCCESS;");
    return {"#include <cuda.h>\n#include <stdio.h>\n\nint main(int argc, char **argv) {\n" + body_ + "}\n", data_};
  }

 private:
  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> form, Arguments&&... arguments) {
    body_ += "  " + fmt::format(form, std::forward<Arguments>(arguments)...) + '\n';
  }

  std::optional<std::size_t> target_of(std::uint64_t word) const {
    std::optional<std::size_t> target;
    for (std::size_t i = 0; i < launch_.buffers.size(); i++) {
      const Buffer& buffer = launch_.buffers[i];
      if (word - buffer.address <= buffer.bytes.size() &&
          (!target || buffer.address > launch_.buffers[*target].address))
        target = i;
    }
    return target;
  }

  void use(std::size_t buffer) {
    if (used_.insert(buffer).second) use_targets_of(launch_.buffers[buffer].bytes);
  }

  void use_targets_of(Bytes bytes) {
    for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) {
      if (const std::optional<std::size_t> target = target_of(bits_at(bytes, at, 8))) use(*target);
    }
  }

  std::string spelled(std::uint64_t word) const {
    const std::optional<std::size_t> target = target_of(word);
    if (!target) return fmt::format("{:#x}", word);
    const std::uint64_t offset = word - launch_.buffers[*target].address;
    return fmt::format("device{}{}", *target, offset == 0 ? "" : fmt::format(" + {}", offset));
  }

  void place(std::size_t i) {
    const Buffer& buffer = launch_.buffers[i];
    line("CUdeviceptr device{} = 0;", i);
    if (buffer.variable.empty()) return line("cuMemAlloc(&device{}, {});", i, buffer.bytes.size());
    line("cuModuleGetGlobal(&device{}, 0, module, \"{}\");", i, buffer.variable);
  }

  void fill(std::size_t i) {
    const Bytes bytes = launch_.buffers[i].bytes;
    std::vector<std::uint64_t> words;
    for (std::size_t at = 0; at < bytes.size(); at += 4) words.push_back(bits_at(bytes, at, 4));
    line("alignas(8) static unsigned host{}[{}];", i, words.size());
    const std::size_t nonzero = words.size() - std::ranges::count(words, 0);
    if (nonzero > 1 && std::ranges::count(words, words.front()) == std::ssize(words)) {
      line("for (unsigned &word : host{}) word = {:#x};", i, words.front());
    } else if (nonzero > most_spelled_words) {
      if (data_.empty()) line("FILE *data = fopen(\"{}\", \"rb\");", host_data_name);
      line("if (!data || !fread(host{}, {}, 1, data)) return puts(\"cannot read {}\");", i, bytes.size(),
           host_data_name);
      data_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    } else {
      for (std::size_t at = 0; at < words.size(); at++) {
        if (words[at] != 0) line("host{}[{}] = {:#x};", i, at, words[at]);
      }
    }
    for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) {
      const std::uint64_t word = bits_at(bytes, at, 8);
      if (target_of(word)) line("((CUdeviceptr *)host{})[{}] = {};", i, at / 8, spelled(word));
    }
    line("cuMemcpyHtoD(device{0}, host{0}, {1});", i, bytes.size());
  }

  void start_kernel() {
    std::vector<std::string> names;
    for (const Bytes parameter : launch_.parameters) {
      std::vector<std::string> words;
      for (std::size_t at = 0; at < parameter.size(); at += 8) words.push_back(spelled(bits_at(parameter, at, 8)));
      line("unsigned long long {}[] = {{{}}};", names.emplace_back(fmt::format("argument{}", names.size())),
           fmt::join(words, ", "));
    }
    line("void *arguments[] = {{{}}};", names.empty() ? "0" : fmt::to_string(fmt::join(names, ", ")));
    const std::size_t shared = launch_.dynamic_shared_bytes;
    if (shared > default_shared_bytes)
      line("cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, {});", shared);
    if (launch_.stack_limit > Launch().stack_limit)
      line("cuCtxSetLimit(CU_LIMIT_STACK_SIZE, {});", launch_.stack_limit);
    const auto triple = [](emulator::Dim3 size) { return fmt::format("{}, {}, {}", size.x, size.y, size.z); };
    const std::string shape = fmt::format("{}, {}, {}, 0", triple(launch_.grid), triple(launch_.block), shared);
    if (launch_.cluster.count() > 1) {
      line("CUlaunchAttribute cluster = {{CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION}};");
      line("cluster.value.clusterDim = {{{}}};", triple(launch_.cluster));
      line("CUlaunchConfig config = {{{}, &cluster, 1}};", shape);
      line("CUresult error = cuLaunchKernelEx(&config, kernel, arguments, 0);");
    } else if (launch_.cooperative) {
      line("CUresult error = cuLaunchCooperativeKernel(kernel, {}, arguments);", shape);
    } else {
      line("CUresult error = cuLaunchKernel(kernel, {}, arguments, 0);", shape);
    }
  }

  const Launch& launch_;
  std::set<std::size_t> used_;
  std::string body_;
  std::string data_;
};

}  // namespace

HostProgram write_host_program(const Launch& launch, const std::optional<launch::Difference>& difference) {
  return HostWriter(launch).write(difference);
}

}  // namespace cushrink::ptx
