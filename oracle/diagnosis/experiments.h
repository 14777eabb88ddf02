#pragma once

#include "oracle/diagnosis/cause.h"
#include "oracle/subjects/investigation.h"
#include "source/syntax.h"

// The parts of a diagnosis. Each adds what it learns to a cause.
namespace cushrink::diagnosis {

// "With -fmad=false, the builds agree."
std::string sentence(std::string_view label, CureResult result);

// The user's line at this offset. Nothing for text that we wrote.
std::optional<Origin> line_at(const Source& source, std::uint32_t offset);

std::optional<Syntax> syntax_of(const Testbed& testbed);

// The index of a site that matters: the builds agree with the change made up to there, and not without that site.
// Nothing if they differ even with every site changed.
std::optional<std::size_t> find_needed_site(const Remedy& remedy, const Builds& builds);

// Sets the cause's line to such a site. Gives the edit that the user would make there.
std::optional<Edit> locate(Remedy remedy, std::string_view label, const Builds& builds, Cause& cause);

// Tries the edit on the user's program, and offers it if it helps.
void offer_fix(const Case& investigated, Testbed* program, const std::string& summary, const Edit& edit, Cause& cause);
// Those for the case's finding.
void offer_repairs(const Case& investigated, Testbed* program, Cause& cause);

// The lines of faults that no edit's place tells.
std::optional<Origin> line_of_refused_launch(const Builds& program);
std::optional<Origin> line_of_recursion(const Testbed& testbed);
void ask_host_sanitizer(ProgramTestbed& program, Cause& cause);

// For a compiler that crashes, hangs, or refuses one build.
Cause failed_build(const Case& investigated);
void find_flags_that_compile(const Case& investigated, Cause& cause);

// A miscompile if the evidence convicts the compiler, and otherwise unknown, with the doubt.
Cause judge_compiler(const Fault& fault, Testbed& launch, const Divergence& original);
void find_miscompiled_line(const Fault& fault, Testbed& launch, Cause& cause);
// Optimisation levels and limits that may get round a fault in this stage.
std::vector<std::string> flags_to_try(const std::string& stage);

}  // namespace cushrink::diagnosis
