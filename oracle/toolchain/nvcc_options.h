#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// All that cushrink knows of nvcc's options. Callers name an option by its long name, as in "--device-debug", and it is
// found however the user has spelled it.
namespace cushrink {

struct NvccOption {
  enum class Takes { nothing, value, list, path, paths };
  enum class Role {
    other,         // It does not change the program, or its reader knows it by name.
    phase,         // nvcc stops before it has linked a program.
    architecture,  // It names the GPUs to compile for.
    program,       // It changes the program, but not a kernel that is compiled alone.
    device,        // It changes device code, and NVRTC has it too.
    nvcc_device,   // It changes device code, and NVRTC lacks it.
  };

  std::string_view name;
  std::string_view short_name;
  Takes takes = Takes::nothing;
  Role role = Role::other;
};

std::span<const NvccOption> nvcc_options();

// One use of an option, or one word that is no option of nvcc's: a file, or a flag for the host compiler.
struct NvccFlag {
  const NvccOption* option = nullptr;
  std::vector<std::string> values;  // The items of a list, without their quotes and escapes.
  std::vector<std::string> words;   // As they were written.

  bool is(std::string_view name) const { return option && option->name == name; }
  bool is(NvccOption::Role role) const { return option && option->role == role; }
};

// A host compiler shares only some of nvcc's options, and a comma means nothing to it.
enum class Driver { nvcc, host };
std::vector<NvccFlag> parse_flags(const std::vector<std::string>& words, Driver driver = Driver::nvcc);

// One word for each option, or for each item of its list, with the long name: `-ftz true -DA=4,B=2 -G` gives
// "--ftz=true", "--define-macro=A=4", "--define-macro=B=2", "--device-debug". nvcc takes them as it takes the words.
std::vector<std::string> canonical_flags(const std::vector<std::string>& words);

// The word that gives the option this one value, with the short name: "-DA=4", "-std=c++20", `-I"/a,b"`.
std::string spell_flag(std::string_view name, std::string_view value);

// Each of `wanted` is a long name, or a canonical flag if the value matters too: "--ftz" or "--ftz=true".
bool has_flag(const std::vector<std::string>& words, std::initializer_list<std::string_view> wanted);
// The other options keep their spelling.
std::vector<std::string> without_flags(const std::vector<std::string>& words, const std::vector<std::string>& unwanted);
std::vector<std::string> without_flags_if(const std::vector<std::string>& words,
                                          const std::function<bool(const NvccFlag&)>& is_unwanted);
std::vector<std::string> without_role(const std::vector<std::string>& words, NvccOption::Role role);
// The value that counts, which is the last.
std::optional<std::string> flag_value(const std::vector<std::string>& words, std::string_view name);

// Puts the words of each options file in the place of its --options-file or @FILE. Throws UsageError.
std::vector<std::string> with_option_files(const std::vector<std::string>& words, const std::filesystem::path& folder,
                                           Driver driver = Driver::nvcc);

// Each GPU that the flags compile for, as in "sm_90a" or "compute_80". `native` and `all` name none.
std::vector<std::string> named_architectures(const std::vector<std::string>& words);
// The one of those whose code runs on a GPU such as "sm_90", as "sm_...". With none that does, the first.
std::optional<std::string> architecture_for_gpu(const std::vector<std::string>& named, std::string_view gpu);

}  // namespace cushrink
