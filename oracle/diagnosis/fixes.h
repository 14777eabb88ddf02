#pragma once

#include <string>
#include <vector>

#include "oracle/diagnosis/lab.h"

namespace cushrink::cause {

// A change that may be a fix. Of several with one summary, the first that works is offered.
struct Attempt {
  std::string summary;
  Edit edit;
};

// The attempts that make the builds agree, those that also rid the program of `finding` first.
std::vector<Fix> try_fixes(Lab& lab, std::vector<Attempt> attempts, const Finding* finding);

std::vector<Attempt> attempts_for(Lab& lab, const Finding& finding);
std::vector<Attempt> race_attempts(const Syntax& syntax, const std::vector<Finding>& races);

// The nodes of the user's code that start on the line of the access, parents first.
Nodes nodes_at(const Syntax& syntax, const Access& access);

}  // namespace cushrink::cause
