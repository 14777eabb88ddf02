#include "oracle/run/sandbox.h"

#include <fmt/format.h>

#include "emulator/runtime/protocol.h"
#include "support/errors.h"
#include "support/installation.h"

namespace cushrink {

Sandbox::Sandbox(const fs::path& folder)
    : root_(fs::canonical(scratch_.path())), folder_(root_ / folder.lexically_normal().relative_path()) {
  fs::create_directories(folder_);
}

fs::path Sandbox::place(const fs::path& path) const {
  return root_ / (original(folder_) / path).lexically_normal().relative_path();
}

fs::path Sandbox::original(const fs::path& path) const {
  const std::string text = path.lexically_normal();
  return text.starts_with(root_.string() + '/') ? text.substr(root_.string().size()) : text;
}

std::string Sandbox::hide(const std::string& text) const {
  const std::string& root = root_.native();
  std::string plain;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = text.find(root, done)) != std::string::npos; done = at + root.size())
    plain.append(text, done, at - done);
  return plain.append(text, done);
}

Command Sandbox::command(const std::vector<std::string>& words) const {
  const char* const inherited = std::getenv("LD_LIBRARY_PATH");
  // Writes are confined to the folder that the command starts in, which therefore has to be the root.
  Command command{
      .arguments = {"/bin/sh", "-c", R"(cd "$0" && exec "$@")", folder_},
      .folder = root_,
      .environment = {{"LD_PRELOAD", preloaded_library("recorder")},
                      {"LD_LIBRARY_PATH",
                       private_folder().string() + (inherited && *inherited ? std::string(":") + inherited : "")},
                      {protocol::trace_variable, root_ / ".trace"},
                      {protocol::root_variable, root_}},
      .confine_writes = true};
  command.arguments.insert(command.arguments.end(), words.begin(), words.end());
  return command;
}

std::vector<std::string> Sandbox::shell(const std::string& line) const {
  // A script is started without being opened first, so the recorder would not see it.
  for (const std::string& word : shell_split(line)) {
    std::error_code ignored;
    const fs::path script = original(place(word));
    if (word.starts_with('/') || word.find('/') == std::string::npos || ::access(script.c_str(), X_OK) != 0) continue;
    fs::create_directories(place(word).parent_path());
    if (!fs::exists(place(word), ignored)) fs::copy_file(script, place(word), ignored);
  }
  return {"/bin/sh", "-c", line};
}

std::string Sandbox::trace() const { return fs::is_regular_file(root_ / ".trace") ? read_file(root_ / ".trace") : ""; }

// Without its folder, because a path in LD_PRELOAD cannot hold a space.
std::string preloaded_library(const std::string& name) {
  std::string file = fmt::format("libcushrink-{}.so", name);
  if (!fs::exists(private_folder() / file))
    throw EnvironmentError(fmt::format("{} is missing. Install cushrink again.", (private_folder() / file).string()));
  return file;
}

}  // namespace cushrink
