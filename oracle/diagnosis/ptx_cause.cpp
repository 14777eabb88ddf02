#include "oracle/diagnosis/ptx_cause.h"

#include <fmt/format.h>

#include "oracle/subjects/ptx/ptx_blame.h"
#include "oracle/subjects/ptx/ptx_data.h"

namespace cushrink {
namespace {

Cause verdict_of(const ptx::PtxLaunch& examined) {
  const ptx::PtxFault& fault = examined.fault;
  if (fault.finding) return cause_of(*fault.finding);
  if (fault.by_fusing) {
    Cause cause = cause_of(CauseKind::fp_contraction);
    cause.stage = "ptxas";
    cause.cures = {"--fmad=false"};
    cause.evidence = {"With ptxas --fmad=false, the builds agree."};
    return cause;
  }
  Cause cause = cause_of(fault.is_miscompile() ? CauseKind::miscompile : CauseKind::unknown);
  cause.evidence = {"Run alone on the same inputs, the builds gave different results each time."};
  if (fault.checked) cause.evidence.emplace_back("The checker saw all of the launch and found nothing.");
  if (!fault.is_miscompile()) {
    cause.explanation = fmt::format("ptxas is a suspect, but nothing says which build is right: {}.", fault.doubt);
    return cause;
  }
  const std::string_view wrong = *fault.witnessed == Side::debug ? "as shipped" : "at -O0";
  cause.stage = "ptxas";
  cause.evidence.push_back(fmt::format("The emulator's result is that of the {} build.", side_name(*fault.witnessed)));
  cause.explanation = fmt::format("The code that ptxas {} makes {} does not compute what the PTX says.",
                                  examined.assembler.version, wrong);
  if (*fault.witnessed == Side::debug) cause.cures = {"-Xptxas -O0"};
  return cause;
}

}  // namespace

Cause diagnose(const ptx::PtxLaunch& examined) {
  Cause cause = verdict_of(examined);
  if (cause.kind != CauseKind::miscompile) return cause;
  ptx::PtxKernel kernel(*examined.workers, examined.assembler, examined.source);
  Launch launch = examined.named.launch;
  ptx::shrink_grid([&](const Launch& less) { return judge(examined.fault, kernel, less).interesting(); }, launch, 1);
  if (const auto blamed = ptx::blame_instruction(examined.fault, kernel, examined.assembler, launch)) {
    if (blamed->origin.line != 0) cause.where = blamed->origin;
    cause.evidence.push_back(fmt::format("The builds agree once ptxas cannot see the result of a {}.", blamed->text));
  }
  return cause;
}

}  // namespace cushrink
