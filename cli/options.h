#pragma once

#include "cli/invocation.h"

namespace CLI {
class App;
}

namespace cushrink {

// Declares every verb and option. Parsing then fills the invocation.
void declare_verbs(CLI::App& app, Invocation& invocation);

}  // namespace cushrink
