#include "oracle/toolchain/nvcc_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "support/errors.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace cushrink {
namespace {

using Words = std::vector<std::string>;
using enum NvccOption::Takes;
using enum NvccOption::Role;

// A switch that changes nothing is listed only if its name begins like -l, -o or -t with a value.
constexpr NvccOption table[] = {
    {"--compile", "-c", nothing, phase},
    {"--cubin", "-cubin", nothing, phase},
    {"--cuda", "-cuda", nothing, phase},
    {"--device-c", "-dc", nothing, phase},
    {"--device-link", "-dlink", nothing, phase},
    {"--device-w", "-dw", nothing, phase},
    {"--fatbin", "-fatbin", nothing, phase},
    {"--generate-dependencies", "-M", nothing, phase},
    {"--generate-nonsystem-dependencies", "-MM", nothing, phase},
    {"--lib", "-lib", nothing, phase},
    {"--ltoir", "-ltoir", nothing, phase},
    {"--optix-ir", "-optix-ir", nothing, phase},
    {"--preprocess", "-E", nothing, phase},
    {"--ptx", "-ptx", nothing, phase},

    {"--generate-code", "-gencode", value, architecture},
    {"--gpu-architecture", "-arch", value, architecture},
    {"--gpu-code", "-code", list, architecture},

    {"--allow-unsupported-compiler", "-allow-unsupported-compiler", nothing, program},
    {"--compiler-bindir", "-ccbin", path, program},
    {"--debug", "-g", nothing, program},
    {"--default-stream", "-default-stream", value, program},
    {"--dlink-time-opt", "-dlto", nothing, program},
    {"--expt-extended-lambda", "-expt-extended-lambda", nothing, program},
    {"--expt-relaxed-constexpr", "-expt-relaxed-constexpr", nothing, program},
    {"--extended-lambda", "-extended-lambda", nothing, program},
    {"--ftemplate-depth", "-ftemplate-depth", value, program},
    {"--lto", "-lto", nothing, program},
    {"--optimize", "-O", value, program},
    {"--relocatable-device-code", "-rdc", value, program},
    {"--static-global-template-stub", "-static-global-template-stub", value, program},

    {"--define-macro", "-D", list, device},
    {"--device-debug", "-G", nothing, device},
    {"--device-stack-protector", "-device-stack-protector", value, device},
    {"--dopt", "-dopt", value, device},
    {"--extra-device-vectorization", "-extra-device-vectorization", nothing, device},
    {"--fmad", "-fmad", value, device},
    {"--ftz", "-ftz", value, device},
    {"--generate-line-info", "-lineinfo", nothing, device},
    {"--include-path", "-I", paths, device},
    {"--jump-table-density", "-jtd", value, device},
    {"--maxrregcount", "-maxrregcount", value, device},
    {"--Ofast-compile", "-Ofc", value, device},
    {"--pre-include", "-include", paths, device},
    {"--prec-div", "-prec-div", value, device},
    {"--prec-sqrt", "-prec-sqrt", value, device},
    {"--ptxas-options", "-Xptxas", list, device},
    {"--restrict", "-restrict", nothing, device},
    {"--std", "-std", value, device},
    {"--system-include", "-isystem", paths, device},
    {"--undefine-macro", "-U", list, device},
    {"--use_fast_math", "-use_fast_math", nothing, device},

    {"--cicc-options", "-Xcicc", list, nvcc_device},

    {"--archive-options", "-Xarchive", list},
    {"--archiver-binary", "-arbin", path},
    {"--brief-diagnostics", "-brief-diag", value},
    {"--compiler-options", "-Xcompiler", list},
    {"--compress-mode", "-compress-mode", value},
    {"--cudadevrt", "-cudadevrt", value},
    {"--cudafe-options", "-Xcudafe", list},
    {"--cudart", "-cudart", value},
    {"--dependency-output", "-MF", value},
    {"--dependency-target-name", "-MT", value},
    {"--device-entity-has-hidden-visibility", "-device-entity-has-hidden-visibility", value},
    {"--diag-error", "-diag-error", list},
    {"--diag-suppress", "-diag-suppress", list},
    {"--diag-warn", "-diag-warn", list},
    {"--entries", "-e", list},
    {"--fatbin-options", "-Xfatbin", list},
    {"--fdevice-time-trace", "-fdevice-time-trace", value},
    {"--frandom-seed", "-frandom-seed", value},
    {"--ftemplate-backtrace-limit", "-ftemplate-backtrace-limit", value},
    {"--host-linker-script", "-hls", value},
    {"--keep-dir", "-keep-dir", value},
    {"--libdevice-directory", "-ldir", path},
    {"--library", "-l", list},
    {"--library-path", "-L", paths},
    {"--link", "-link"},
    {"--linker-options", "-Xlinker", list},
    {"--machine", "-m", value},
    {"--nvlink-options", "-Xnvlink", list},
    {"--objdir-as-tempdir", "-objtemp"},
    {"--optimization-info", "-opt-info", list},
    {"--options-file", "-optf", paths},
    {"--output-directory", "-odir", value},
    {"--output-file", "-o", value},
    {"--run-args", "-run-args", list},
    {"--sanitize", "-sanitize", value},
    {"--split-compile", "-split-compile", value},
    {"--split-compile-extended", "-split-compile-extended", value},
    {"--target-directory", "-target-dir", value},
    {"--threads", "-t", value},
    {"--time", "-time", value},
    {"--Werror", "-Werror", list},
    {"--x", "-x", value},
};

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_known_to(Driver driver, const NvccOption& option) {
  return driver == Driver::nvcc ||
         is_among(option.short_name, {"-c", "-D", "-E", "-g", "-I", "-include", "-isystem", "-l", "-L", "-M", "-MF",
                                      "-MM", "-MT", "-o", "-O", "-std", "-U", "-x", "-Xlinker"});
}

bool may_touch_value(const NvccOption& option, Driver driver) {
  return is_among(option.short_name, {"-D", "-I", "-l", "-L", "-o", "-O", "-t", "-U", "-x"}) ||
         (driver == Driver::host && option.short_name == "-isystem");
}

// Quotes keep a comma in its item. They are dropped from a path, where a backslash escapes nothing.
Words items_of(std::string_view text, const NvccOption& option, Driver driver) {
  if (driver == Driver::host || (option.takes != list && option.takes != paths)) return {std::string(text)};
  Words items(1);
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    quoted ^= text[at] == '"';
    if (text[at] == ',' && !quoted) {
      items.emplace_back();
    } else if (text[at] == '\\' && option.takes == list && at + 1 < text.size()) {
      items.back() += text[++at];
    } else if (text[at] != '"' || option.takes == list) {
      items.back() += text[at];
    }
  }
  std::erase(items, "");
  return items;
}

std::string as_item(std::string_view text, const NvccOption& option) {
  if (option.takes == paths && contains_any(text, {","})) return fmt::format("\"{}\"", text);
  std::string item;
  for (const char c : text) {
    if (option.takes == list && (c == ',' || c == '\\')) item += '\\';
    item += c;
  }
  return item;
}

NvccFlag flag_at(std::span<const std::string> words, Driver driver) {
  const std::string& word = words.front();
  const std::string_view name = std::string_view(word).substr(0, word.find('='));
  for (const NvccOption& option : table) {
    if ((name != option.name && name != option.short_name) || !is_known_to(driver, option)) continue;
    if (option.takes == nothing) return {name == word ? &option : nullptr, {}, {word}};
    if (name != word) return {&option, items_of(word.substr(name.size() + 1), option, driver), {word}};
    if (driver == Driver::host && name == "-O") return {&option, {"1"}, {word}};
    if (words.size() > 1) return {&option, items_of(words[1], option, driver), {word, words[1]}};
    return {.words = {word}};
  }
  for (const NvccOption& option : table) {
    if (word.starts_with(option.short_name) && may_touch_value(option, driver) && is_known_to(driver, option))
      return {&option, items_of(word.substr(option.short_name.size()), option, driver), {word}};
  }
  return {.words = {word}};
}

Words canonical(const NvccFlag& flag) {
  if (!flag.option) return flag.words;
  if (flag.option->takes == nothing) return {std::string(flag.option->name)};
  Words words;
  for (const std::string& item : flag.values)
    words.push_back(fmt::format("{}={}", flag.option->name, as_item(item, *flag.option)));
  return words;
}

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

void expand_option_files(const Words& words, const fs::path& folder, Driver driver, int depth, Words& all) {
  constexpr int deepest = 15;  // As nvcc allows.
  for (const NvccFlag& flag : parse_flags(words, driver)) {
    Words files = flag.is("--options-file") ? flag.values : Words{};
    if (flag.words.front().starts_with('@')) files = {flag.words.front().substr(1)};
    if (files.empty()) append(all, flag.words);
    for (const std::string& file : files) {
      if (!fs::is_regular_file(folder / file))
        throw UsageError(fmt::format("cannot read the options file {}", (folder / file).string()));
      if (depth == deepest) throw UsageError(fmt::format("the options file {} names itself", file));
      expand_option_files(shell_split(read_file(folder / file)), folder, driver, depth + 1, all);
    }
  }
}

struct Architecture {
  int number = 0;
  std::string_view suffix;  // "a" runs on that model alone, and "f" within its family.
  bool is_virtual = false;

  explicit Architecture(std::string_view name) : is_virtual(!name.starts_with("sm_")) {
    name.remove_prefix(name.find('_') + 1);
    suffix = {std::from_chars(name.data(), name.data() + name.size(), number).ptr, name.data() + name.size()};
  }

  bool runs_on(int gpu) const {
    if (suffix == "a") return number == gpu;
    return number <= gpu && (number / 10 == gpu / 10 || (is_virtual && suffix.empty()));
  }
};

}  // namespace

std::span<const NvccOption> nvcc_options() { return table; }

std::vector<NvccFlag> parse_flags(const Words& words, Driver driver) {
  std::vector<NvccFlag> flags;
  for (std::span rest(words); !rest.empty(); rest = rest.subspan(flags.back().words.size()))
    flags.push_back(flag_at(rest, driver));
  return flags;
}

Words canonical_flags(const Words& words) {
  Words all;
  for (const NvccFlag& flag : parse_flags(words)) append(all, canonical(flag));
  return all;
}

std::string spell_flag(std::string_view name, std::string_view value) {
  const NvccOption* option = std::ranges::find(table, name, &NvccOption::name);
  if (option == std::end(table)) throw std::logic_error(fmt::format("nvcc has no option {}", name));
  return fmt::format("{}{}{}", option->short_name, may_touch_value(*option, Driver::nvcc) ? "" : "=",
                     as_item(value, *option));
}

bool has_flag(const Words& words, std::initializer_list<std::string_view> wanted) {
  return std::ranges::any_of(canonical_flags(words), [&](std::string_view flag) {
    return is_among(flag, wanted) || is_among(flag.substr(0, flag.find('=')), wanted);
  });
}

Words without_flags(const Words& words, const Words& unwanted) {
  Words kept;
  for (const NvccFlag& flag : parse_flags(words)) {
    Words items = canonical(flag);
    const std::size_t dropped = std::erase_if(items, [&](const std::string& item) {
      return std::ranges::any_of(unwanted, [&](const std::string& one) { return one == item || flag.is(one); });
    });
    append(kept, dropped == 0 ? flag.words : items);
  }
  return kept;
}

Words without_flags_if(const Words& words, const std::function<bool(const NvccFlag&)>& is_unwanted) {
  Words kept;
  for (const NvccFlag& flag : parse_flags(words))
    if (!is_unwanted(flag)) append(kept, flag.words);
  return kept;
}

Words without_role(const Words& words, NvccOption::Role role) {
  return without_flags_if(words, [&](const NvccFlag& flag) { return flag.is(role); });
}

std::optional<std::string> flag_value(const Words& words, std::string_view name) {
  std::optional<std::string> last;
  for (const NvccFlag& flag : parse_flags(words))
    if (flag.is(name) && !flag.values.empty()) last = flag.values.back();
  return last;
}

Words with_option_files(const Words& words, const fs::path& folder, Driver driver) {
  Words all;
  expand_option_files(words, folder, driver, 0, all);
  return all;
}

Words named_architectures(const Words& words) {
  std::string codes;
  for (const NvccFlag& flag : parse_flags(words)) {
    if (flag.is("--generate-code")) codes += flag.values[0].substr(flag.values[0].find("code=") + 1) + ",";
    if (flag.is("--gpu-code")) codes += flag.words.back() + ",";
  }
  // Without -code, -arch gives PTX too.
  if (const auto named = flag_value(words, "--gpu-architecture"); named && !has_flag(words, {"--gpu-code"}))
    codes += named->starts_with("sm_") ? *named + ",compute" + named->substr(2) : *named;
  std::ranges::replace_if(codes, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ',');
  Words names;
  for (const std::string_view name : pieces_of(codes, ','))
    if (contains_any(name, {"sm_", "compute_", "lto_"})) names.emplace_back(name);
  return names;
}

std::optional<std::string> architecture_for_gpu(const Words& named, std::string_view gpu) {
  const auto fitness = [number = Architecture(gpu).number](const std::string& name) {
    const Architecture code(name);
    return code.runs_on(number) ? std::tuple(1 + !code.is_virtual, code.number, !code.suffix.empty())
                                : std::tuple(0, 0, false);
  };
  const auto best = std::ranges::max_element(named, {}, fitness);
  if (best == named.end()) return {};
  return "sm" + best->substr(best->find('_'));
}

}  // namespace cushrink
