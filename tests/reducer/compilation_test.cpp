#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "helpers/paths.h"
#include "oracle/subjects/compilation/compilation_subject.h"
#include "oracle/subjects/compilation/pruned_headers.h"
#include "reducer/refused_ptx.h"
#include "source/tokens.h"
#include "support/files.h"

namespace cushrink::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using End = ProcessResult::End;

CompilerFailure aborted(const std::string& message) {
  return CompilerFailure::of("cudafe++", {.end = End::signalled, .code = 6, .err = message});
}

CompilerFailure refused(const std::string& message) { return CompilerFailure::of("nvvm", {.code = 1, .err = message}); }

TEST(CompilerFailure, IsTheAssertionWithoutItsPlaceInTheProgram) {
  const std::string assertion = "internal error: assertion failed at: \"lexical.c\", line 22316";
  EXPECT_EQ(aborted("a.h(88): " + assertion + "\n\n   p->~T();\n").signature, "signal 6, " + assertion);
  EXPECT_EQ(aborted("a.h(88): " + assertion), aborted("b.cu(3): warning: unused\nb.cu(4): " + assertion));
  EXPECT_NE(aborted("a.h(88): " + assertion), aborted("a.h(88): " + assertion + "0"));
  EXPECT_NE(aborted("a.h(88): " + assertion), aborted("a.h(2): error: expected a \";\"\na.h(88): " + assertion));
  EXPECT_EQ(aborted("LLVM ERROR: Cannot select: 0x55d0c0"), aborted("LLVM ERROR: Cannot select: 0x7f11a8"));
}

TEST(CompilerFailure, IsAnErrorWithoutItsNamesAndFigures) {
  EXPECT_EQ(refused("a.cu(1): error: 'k' uses 49156 bytes"), refused("a.cu(9): error: 'other' uses 70000 bytes"));
  EXPECT_NE(refused("a.cu(1): error: 'k' uses 49156 bytes"), refused("a.cu(1): error: 'k' is undefined"));
  EXPECT_EQ(CompilerFailure::of("ptxas", {.end = End::time_limit}).kind, CompilerFailure::Kind::hang);
}

Source case_file(const std::string& path) { return Source::load(project_file("corpus/" + path), path); }

// What examine() gives for such a program, without its cost.
Examination failing(const Source& source, std::optional<Side> side, const std::vector<std::string>& release_flags) {
  const Settings settings = resolve({.device = DeviceChoice::emulator, .release = {.flags = release_flags}});
  return {.settings = settings,
          .source = source,
          .divergence = {.kind = Divergence::Kind::compiler_crash, .failing = side}};
}

Start start_with_compilation(const Examination& examination) {
  return cushrink::start_with_compilation(examination, compilation::identify(examination));
}

std::shared_ptr<CudaSubject> subject_for(const Examination& examination) {
  return start_with_compilation(examination).subject;
}

TEST(CompilationSubject, RefusesADifferentCrash) {
  const Source in_front_end = case_file("crash-frontend/contacts.cu");
  const Examination examination = failing(in_front_end, {}, {"-std=c++20"});
  const auto subject = restore_compilation_subject(examination.settings, subject_for(examination)->identity());
  EXPECT_THAT(subject->guards().front(), HasSubstr("cudafe++"));
  EXPECT_TRUE(subject->judge(in_front_end).interesting());
  EXPECT_EQ(subject->judge(Source("int a = ;")).kind, Verdict::Kind::not_built);
  EXPECT_EQ(subject->judge(Source("int a;")).kind, Verdict::Kind::no_fault);

  // This one reaches ptxas, where the other has long since crashed.
  const Source in_ptxas = case_file("crash-ptxas/preview.cu");
  const auto of_ptxas = subject_for(failing(in_ptxas, {}, {"-std=c++20"}));
  EXPECT_THAT(of_ptxas->guards().front(), HasSubstr("ptxas fails in the same way (signal 11)"));
  EXPECT_EQ(of_ptxas->guard(in_front_end).kind, Verdict::Kind::other_fault);
}

TEST(CompilationSubject, KeepsARefusalToOneBuild) {
  const std::string ptx = ptx_with_one_double(1);
  const auto subject = subject_for(failing(Source(ptx, "a.ptx"), Side::release, {refuse_doubles}));
  EXPECT_TRUE(subject->judge(Source(ptx)).interesting());
  EXPECT_FALSE(subject->judge(Source(ptx + "nonsense")).interesting());
}

TEST(CompilationSubject, StartsFromTheKernelThatFails) {
  const Source source(
      "#include <vector>\n__global__ void a(int *p) { *p = 1; }\n__global__ void b(double *p) { *p += 1; }\nint main() "
      "{}\n",
      "a.cu");
  Examination examination = failing(source, Side::release, {refuse_doubles});
  examination.release.ptx = ".visible .entry _Z1aPi() {}\n.visible .entry _Z1bPd() {}\n";
  EXPECT_EQ(token_hash(start_with_compilation(examination).source.text()),
            token_hash("__global__ void b(double *p) { *p += 1; }"));
}

TEST(CompilationSubject, KeepsOnlyTheFlagsThatAReproducerCanNeed) {
  const Source source("__global__ void k(REAL *p) { *p += 1; }\n", "a.cu");
  const std::vector<std::string> needed{refuse_doubles, "-DREAL=WIDE", "-DWIDE=double", "-Xcompiler=-fopenmp"};
  std::vector<std::string> flags = needed;
  flags.insert(flags.end(), {"-DUNUSED", "-I/usr/include"});
  const auto subject = subject_for(failing(source, Side::release, flags));
  EXPECT_EQ(subject->settings_for(source).release.flags, needed);
  EXPECT_EQ(subject->settings_for(Source("#include <math.h>\n" + source.text())).release.flags, flags);
}

TEST(PrunedHeaders, KeepWhatAProgramOnTheStandardLibraryNeedsAndNoMore) {
  Settings settings = resolve({.device = DeviceChoice::emulator});
  settings.common_flags = {"-std=c++20"};
  compilation::Plan plan = plan_for(settings, Side::release, compilation::Extent::object, "program.cu");
  while (plan.steps.back().stage != "cudafe++") plan.steps.pop_back();
  const std::string model = R"(#include <map>
#include <string>
#include <variant>
__global__ void mark(int *out) { *out = threadIdx.x; }
std::variant<int, float> number = 1.5f;
int length(std::string text) { return text.size(); }
)";
  const compilation::Route way =
      past_unused_declarations(plan, Seconds(60), model, compilation::ImpliedNames::of_cxx_too);
  EXPECT_EQ(way(model), std::nullopt);
  EXPECT_EQ(way(model.substr(model.find('\n'))), std::nullopt);
  EXPECT_NE(way(model + "cudaDeviceProp unmentioned;"), std::nullopt);
}

TEST(CompilationSubject, InlinesHeadersButNotThoseThatNvccAdds) {
  const ScratchFolder folder;
  write_file(folder / "real.h", "#include <stdlib.h>\ntypedef double Real;\n");
  const Source source(
      "#include \"" + (folder / "real.h").string() + "\"\n#define TYPE Real\n__global__ void k(TYPE *p) { *p += 1; }\n",
      "a.cu");
  const Examination examination = failing(source, Side::release, {refuse_doubles});
  const auto subject = subject_for(examination);
  const Source inlined = subject->next(source).value().source;
  EXPECT_THAT(inlined.text(), HasSubstr("typedef double Real;"));
  EXPECT_THAT(inlined.text(), Not(HasSubstr("#include")));
  EXPECT_THAT(inlined.text(), Not(HasSubstr("cudaMalloc")));
  EXPECT_EQ(inlined.origin_at(inlined.text().find("void k(Real")), (Origin{"a.cu", 3}));
  EXPECT_FALSE(subject->next(inlined));
}

}  // namespace
}  // namespace cushrink::testing
