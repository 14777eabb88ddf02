#include "oracle/diagnosis/miscompile.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "oracle/interface/subject.h"
#include "oracle/run/builds.h"

namespace cushrink::cause {
namespace {

// Stands for a compiler that goes wrong unless the product is hidden from it.
class WrongProduct final : public Subject {
 public:
  std::string name() const override { return "launch"; }
  Verdict judge(const Source& candidate) override {
    const bool is_hidden = candidate.text().find("cushrink_opaque(n * 3)") != std::string::npos;
    return {is_hidden ? Verdict::Kind::no_fault : Verdict::Kind::same_fault};
  }
  nlohmann::json identity() const override { return {}; }
};

TEST(Miscompile, HasTheUsersLineWhenFoundInAReducedLaunch) {
  const Source original("__global__ void k(int *p, int n) {\n  p[0] = n + 1;\n  p[1] = p[2] * 3;\n  p[3] = n - 1;\n}\n",
                        "a.cu");
  const auto operand = static_cast<std::uint32_t>(original.text().find("p[2]"));
  std::promise<Specimen> specimen;
  specimen.set_value({std::make_shared<WrongProduct>(), original.apply(Edit::replace({operand, operand + 4}, "n"))});
  const Examination examination{.settings = resolve({.device = DeviceChoice::emulator}),
                                .source = original,
                                .divergence = {Divergence::Kind::output},
                                .checked = true,
                                .builds = std::make_shared<Builds>(Builds{.sanitized = true})};
  Lab lab(examination, specimen.get_future());
  lab.begin(Depth::advice);

  const Cause cause = blame_compiler(lab, {});
  EXPECT_EQ(cause.kind, "miscompile");
  EXPECT_EQ(cause.where, (Origin{"a.cu", 3}));
}

}  // namespace
}  // namespace cushrink::cause
