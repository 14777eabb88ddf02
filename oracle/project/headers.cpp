#include "oracle/project/headers.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "oracle/project/cannot_join.h"
#include "source/tokens.h"
#include "support/errors.h"

namespace cushrink {
namespace {

struct Directive {
  Range range;  // Without a comment at its end.
  std::string_view name;
  std::string_view rest;
  bool follows_code = false;
  bool precedes_code = false;
};

std::vector<Directive> directives_in(std::string_view text) {
  std::vector<Directive> directives;
  bool seen_code = false;
  for (const Token& token : tokenize(text)) {
    if (token.kind == Token::Kind::comment) continue;
    if (!token.in_directive) {
      seen_code = true;
      if (!directives.empty()) directives.back().precedes_code = true;
    } else if (token.starts_directive()) {
      directives.push_back({.range = token.range, .follows_code = seen_code});
    } else if (Directive& directive = directives.back(); directive.name.empty()) {
      directive.name = token.text;
      directive.range.end = token.range.end;
    } else {
      directive.rest = {directive.rest.empty() ? token.text.data() : directive.rest.data(),
                        token.text.data() + token.text.size()};
      directive.range.end = token.range.end;
    }
  }
  return directives;
}

bool is_pragma_once(const Directive& directive) { return directive.name == "pragma" && directive.rest == "once"; }

// The X of `#ifndef X` or `#if !defined(X)`.
std::string_view macro_wanted_absent(const Directive& directive) {
  if (directive.name == "ifndef") return directive.rest;
  std::vector<Token> tokens = tokenize(directive.rest);
  std::erase_if(tokens, [](const Token& token) { return token.text == "(" || token.text == ")"; });
  const bool fits =
      directive.name == "if" && tokens.size() == 3 && tokens[0].text == "!" && tokens[1].text == "defined";
  return fits ? tokens[2].text : "";
}

// Whether the file is one #ifndef, whose macro it defines at once and for good.
bool has_include_guard(std::vector<Directive> directives) {
  std::erase_if(directives, is_pragma_once);
  if (directives.size() < 3 || directives[0].follows_code || directives[1].name != "define") return false;
  const std::string_view macro = macro_wanted_absent(directives[0]);
  const auto is_undone = [&](const Directive& directive) {
    return directive.name == "undef" && directive.rest == macro;
  };
  if (macro.empty() || !directives[1].rest.starts_with(macro) || std::ranges::any_of(directives, is_undone))
    return false;
  int depth = 0;
  const auto end = std::ranges::find_if(directives, [&](const Directive& directive) {
    depth += directive.name.starts_with("if") - (directive.name == "endif");
    return depth == 0 || (depth == 1 && directive.name.starts_with("el"));
  });
  return end == directives.end() - 1 && !end->precedes_code;
}

Source part_of(const Source& source, Range range) {
  const Edit edits[] = {Edit::remove({0, range.begin}),
                        Edit::remove({range.end, static_cast<std::uint32_t>(source.text().size())})};
  return source.apply(edits);
}

bool lies_in(const fs::path& path, const fs::path& folder) { return path.string().starts_with((folder / "").string()); }

}  // namespace

Headers::Headers(fs::path project, std::vector<fs::path> installed, std::shared_ptr<const Sandbox> sandbox)
    : project_(std::move(project)), installed_(std::move(installed)), sandbox_(std::move(sandbox)) {
  for (fs::path& folder : installed_) folder = fs::weakly_canonical(folder);
}

// A file that the build wrote is in the sandbox. Any other may not have been brought there.
fs::path Headers::existing(const fs::path& path) const {
  if (!sandbox_) return path;
  const fs::path original = sandbox_->original(path);
  return fs::is_regular_file(sandbox_->place(original)) ? sandbox_->place(original) : original;
}

Source Headers::load(const fs::path& file) {
  const fs::path original = sandbox_ ? sandbox_->original(file) : file;
  const bool generated = sandbox_ && !fs::exists(original) && !lies_in(original, project_);
  const std::string name = generated ? original.relative_path() : original.lexically_relative(project_);
  if (!loaded_.contains(name))
    loaded_.emplace(name, Source::load(fs::exists(existing(file)) ? existing(file) : original, name));
  return loaded_.at(name);
}

std::optional<fs::path> Headers::find(std::string_view spelling, const fs::path& includer, const Unit& unit) const {
  std::vector<fs::path> folders = unit.include_folders;
  if (spelling.starts_with('"')) folders.insert(folders.begin(), includer.parent_path());
  for (const fs::path& folder : folders) {
    const fs::path written = folder / spelling.substr(1, spelling.size() - 2);
    std::error_code ignored;
    // `..` after a link to a folder leads elsewhere than it reads.
    fs::path path = existing(written.lexically_normal());
    if (!fs::is_regular_file(path, ignored)) path = fs::weakly_canonical(written, ignored);
    if (!fs::is_regular_file(path, ignored)) continue;
    const auto holds = [&](const fs::path& installed) {
      return lies_in(fs::canonical(path), installed) && !lies_in(project_, installed);
    };
    if (std::ranges::any_of(installed_, holds)) return {};
    return path;
  }
  return {};
}

Source Headers::expand(const Source& source, const Unit& unit) {
  std::vector<Source> parts;
  parts.reserve(unit.first_includes.size() + 1);
  for (const fs::path& header : unit.first_includes) parts.push_back(include(existing(header), unit));
  parts.push_back(expand(source, unit.file, unit, false));
  return Source::join(parts);
}

Source Headers::expand(const Source& source, const fs::path& file, const Unit& unit, bool guarded) {
  std::vector<Source> parts;
  std::uint32_t done = 0;
  const std::size_t outer = included_.size();
  for (const Directive& directive : directives_in(source.text())) {
    if (directive.name.starts_with("if") && !std::exchange(guarded, false)) included_.emplace_back();
    if (directive.name.starts_with("el") && included_.size() > outer) included_.back().clear();
    if (directive.name == "endif" && included_.size() > outer) included_.pop_back();
    const bool names_file =
        directive.name == "include" && (directive.rest.ends_with('"') || directive.rest.ends_with('>'));
    needs_folders_ |=
        (directive.name == "include" && !names_file) || directive.rest.find("__has_include") != std::string_view::npos;
    const std::optional<fs::path> header = names_file ? find(directive.rest, file, unit) : std::nullopt;
    if (!header && !is_pragma_once(directive)) continue;
    parts.push_back(part_of(source, {done, directive.range.begin}));
    if (header) parts.push_back(include(*header, unit));
    done = directive.range.end + (source.text()[directive.range.end] == '\n');
  }
  included_.resize(outer);
  parts.push_back(part_of(source, {done, static_cast<std::uint32_t>(source.text().size())}));
  return Source::join(parts);
}

Source Headers::include(const fs::path& header, const Unit& unit) {
  const Source source = load(header);
  const fs::path identity = fs::canonical(header);
  const std::vector<Directive> directives = directives_in(source.text());
  const bool guarded = has_include_guard(directives);
  const bool once = std::ranges::any_of(directives, is_pragma_once);
  if (std::ranges::any_of(included_, [&](const auto& headers) { return headers.contains(identity); })) return {};
  // A header may include itself to give its text under other macros. The preprocessor skips most inner copies, and
  // reads any that lies deeper than these from the file.
  constexpr int most_nested_copies = 2;
  if (std::ranges::count(open_, identity) == most_nested_copies)
    return Source(fmt::format("#include \"{}\"\n", (sandbox_ ? sandbox_->original(identity) : identity).string()));
  bytes_ += source.text().size();
  if (bytes_ > Source::size_limit) {
    throw CannotJoin(fmt::format(
        "with {}, the headers pass the limit of {} MiB. Give a library's folder with -isystem in place of -I.",
        header.string(), Source::size_limit >> 20));
  }
  if (guarded || once) included_.back().insert(identity);

  // Under an #if we cannot tell whether this copy counts, so the preprocessor has to.
  if (once && !guarded && included_.size() > 1)
    once_macros_.try_emplace(identity, fmt::format("INCLUDED_ONCE_{}", once_macros_.size()));
  open_.push_back(identity);
  Source expanded = expand(source, header, unit, guarded);
  open_.pop_back();
  if (!once_macros_.contains(identity)) return expanded;
  const Source parts[] = {Source(fmt::format("#ifndef {0}\n#define {0}\n", once_macros_[identity])), expanded,
                          Source("#endif\n")};
  return Source::join(parts);
}

}  // namespace cushrink
