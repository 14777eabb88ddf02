#include <cstdio>
#include <filesystem>

#include "cli/verbs.h"
#include "report/text.h"
#include "support/errors.h"
#include "support/stop.h"

namespace cushrink {
namespace {

ExitCode fail(ExitCode code, const std::string& message) {
  std::fprintf(stderr, "cushrink: %s%s", printable(message).c_str(), message.ends_with('\n') ? "" : "\n");
  return code;
}

ExitCode run_command_line(std::vector<std::string> words) {
  try {
    const std::optional<Invocation> invocation = parse_arguments(std::move(words));
    return invocation ? perform(*invocation) : ExitCode::success;
  } catch (const UsageError& error) {
    return fail(ExitCode::usage, error.what());
  } catch (const Stopped&) {
    const bool out_of_time = stop_reason() == StopReason::time_limit;
    return fail(ExitCode::interrupted, out_of_time ? "the time limit came before a verdict" : "interrupted");
  } catch (const EnvironmentError& error) {
    return fail(ExitCode::environment, error.what());
  } catch (const std::system_error& error) {
    return fail(ExitCode::environment, error.what());
  } catch (const std::exception& error) {
    return fail(ExitCode::environment,
                std::string("this is a bug in cushrink, not in your program or machine. Please report it with the "
                            "command and its input: ") +
                    error.what());
  }
}

}  // namespace
}  // namespace cushrink

int main(int count, char** words) { return static_cast<int>(cushrink::run_command_line({words + 1, words + count})); }
