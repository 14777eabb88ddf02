// Seeded, so every run is the same. --gtest_random_seed=N gives other programs.

#include <gtest/gtest.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "emulator/device.h"
#include "helpers/dialects.h"
#include "passes/pass.h"
#include "properties/random_program.h"
#include "source/syntax.h"
#include "support/files.h"
#include "support/process.h"

namespace cushrink::testing {
namespace {

using Words = std::array<std::uint32_t, 8>;

struct Compiled {
  bool succeeded = false;
  std::string text;  // PTX, or the errors.
};

Compiled compile(const std::string& text, const char* mode) {
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, text.c_str(), "program.cu", 0, nullptr, nullptr);
  const std::array options = {"-arch=compute_90", "-w", mode};
  Compiled compiled{nvrtcCompileProgram(program, options.size(), options.data()) == NVRTC_SUCCESS};
  std::size_t size = 0;
  (compiled.succeeded ? nvrtcGetPTXSize : nvrtcGetProgramLogSize)(program, &size);
  compiled.text.resize(size);
  (compiled.succeeded ? nvrtcGetPTX : nvrtcGetProgramLog)(program, compiled.text.data());
  compiled.text.resize(std::strlen(compiled.text.c_str()));
  nvrtcDestroyProgram(&program);
  return compiled;
}

// What the kernel writes for several inputs.
std::vector<Words> outputs_of(const std::string& ptx) {
  const auto module = std::make_shared<const emulator::Module>(ptx);
  emulator::Device device(false);
  device.load(module);
  const std::array buffers = {device.allocate(sizeof(Words)), device.allocate(sizeof(Words))};
  const auto parameters = std::as_bytes(std::span(buffers));
  std::vector<Words> outputs(16);
  std::uint32_t noise = 1;
  for (Words& words : outputs) {
    for (std::uint32_t& word : words) word = (noise = noise * 1664525 + 1013904223) >> (noise >> 30) * 8;
    for (const emulator::Address buffer : buffers) device.write(buffer, std::as_bytes(std::span(words)));
    const emulator::LaunchRequest request{"k",    {1, 1, 1}, {1, 1, 1}, 0, {parameters.begin(), parameters.end()},
                                          1000000};
    EXPECT_EQ(device.launch(*module, request).status, emulator::Status::success);
    device.read(buffers[1], std::as_writable_bytes(std::span(words)));
  }
  return outputs;
}

std::map<std::string_view, Proposals> proposals_for(const Source& source, bool (*wanted)(const Pass::Traits&)) {
  const Dialect dialect = dialect_for(Language::cuda);
  const Syntax syntax = parse(source, dialect).value();
  EXPECT_FALSE(syntax.has_errors()) << source.text();
  const std::vector<Token> tokens = tokenize(source.text());
  std::map<std::string_view, Proposals> found;
  for (const Pass* pass : all_passes()) {
    if (pass->traits().needs == Pass::Needs::profile || !pass->reads(dialect.language) || !wanted(pass->traits()))
      continue;
    Proposals edits;
    pass->propose({source, tokens, dialect, &syntax}, edits);
    if (!edits.empty()) found[pass->name()] = std::move(edits);
  }
  return found;
}

// Each step starts from the last, so later passes meet what earlier ones wrote.
TEST(Passes, EditsThatClaimToKeepBehaviourKeepIt) {
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  for (int programs = 0; programs < 3; ++programs) {
    Source source(random_program(random));
    const Compiled original = compile(source.text(), "-G");
    ASSERT_TRUE(original.succeeded) << original.text << source.text();
    const std::vector<Words> expected = outputs_of(original.text);
    for (int steps = 0; steps < 30; ++steps) {
      const auto proposals = proposals_for(source, [](const Pass::Traits& traits) { return traits.keeps_behaviour; });
      const auto& [pass, edits] = *std::next(proposals.begin(), random() % proposals.size());
      const Source edited = source.apply(edits[random() % edits.size()]);
      SCOPED_TRACE(std::string(pass) + " made\n" + edited.text() + "\nof\n" + source.text());
      const Compiled compiled = compile(edited.text(), "-G");
      ASSERT_TRUE(compiled.succeeded) << compiled.text;
      ASSERT_EQ(outputs_of(compiled.text), expected);
      source = edited;
    }
  }
}

// Each pass has the same weight, so that those with thousands of easy edits do not hide the others.
TEST(Passes, MostCandidatesOfTheSyntaxPassesCompile) {
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  ASSERT_FALSE(compile("__global__ void k() { missing = 1; }", "-fdevice-syntax-only").succeeded);
  int tried = 0;
  int compiled = 0;
  std::string failures;
  for (int programs = 0; programs < 4; ++programs) {
    const Source source(random_program(random));
    const auto needs_syntax = [](const Pass::Traits& traits) { return traits.needs == Pass::Needs::syntax; };
    for (const auto& [pass, edits] : proposals_for(source, needs_syntax)) {
      const Compiled result = compile(source.apply(edits[random() % edits.size()]).text(), "-fdevice-syntax-only");
      ++tried;
      compiled += result.succeeded;
      if (!result.succeeded) failures += std::string(pass) + ": " + result.text;
    }
  }
  std::cout << failures << compiled << " of " << tried << " candidates compile\n";
  EXPECT_GE(compiled * 100, tried * 85);
}

Proposals ptx_proposals_of(const Pass& pass, const Source& source) {
  Proposals edits;
  if (pass.reads(Language::ptx) && !pass.reads(Language::cuda)) {
    pass.propose({source, tokenize(source.text()), dialect_for(Language::ptx)}, edits);
  }
  return edits;
}

ProcessResult assemble(const std::string& ptx) {
  const ScratchFolder scratch;
  write_file(scratch / "k.ptx", ptx);
  return run({.arguments = {CUDA_ROOT "/bin/ptxas", "-O0", "-arch=sm_90", "k.ptx"}, .folder = scratch.path()});
}

TEST(PtxPasses, KeepBehaviourIfTheyClaimToAndMostlyAssemble) {
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  int tried = 0;
  int assembled = 0;
  std::string failures;
  for (const char* mode : {"-G", "-lineinfo", "-G", "-lineinfo"}) {
    Source source(compile(random_program(random), mode).text);
    const std::vector<Words> expected = outputs_of(source.text());
    for (const Pass* pass : all_passes()) {
      const Proposals edits = ptx_proposals_of(*pass, source);
      if (edits.empty()) continue;
      const bool keeps = pass->traits().keeps_behaviour;
      const Source edited = keeps ? source.apply(edits) : source.apply(edits[random() % edits.size()]);
      const ProcessResult result = assemble(edited.text());
      ++tried;
      assembled += result.succeeded();
      if (!result.succeeded()) failures += std::string(pass->name()) + ": " + result.err;
      if (!keeps) continue;
      ASSERT_TRUE(result.succeeded()) << failures;
      ASSERT_EQ(outputs_of(edited.text()), expected) << pass->name() << " made\n" << edited.text();
      source = edited;
    }
  }
  std::cout << failures << assembled << " of " << tried << " candidates assemble\n";
  EXPECT_GE(assembled * 100, tried * 75);
}

}  // namespace
}  // namespace cushrink::testing
