#include "oracle/subjects/ptx/ptx_source.h"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/ptx/listing.h"
#include "oracle/capture/ptx_text.h"
#include "oracle/launch/messages.h"
#include "source/tokens.h"
#include "support/text.h"

namespace cushrink::ptx {
namespace {

using emulator::ListedFunction;
using emulator::ListedStatement;

Source text_from(const Origin& origin, std::string_view text) {
  const auto before = static_cast<std::uint32_t>(origin.line - 1);
  return Source(std::string(before, '\n') + "x\n", origin.file)
      .apply(Edit::remove({0, before}) + Edit::replace({before, before + 2}, text));
}

// A .loc is "FILE LINE COLUMN", and for inlined code ends in "inlined_at FILE LINE COLUMN".
std::optional<Origin> origin_of(const ListedStatement& loc, const std::map<int, std::string>& files) {
  const std::vector<emulator::Operand>& words = loc.operands;
  for (const std::size_t at : {std::size_t{0}, words.size() - 3}) {
    if (words.size() < 3) break;
    const auto file = files.find(static_cast<int>(words[at].literal.bits));
    const std::uint64_t line = words[at + 1].literal.bits;
    if (file != files.end() && line > 0 && line < Source::size_limit)
      return Origin{file->second, static_cast<int>(line)};
  }
  return {};
}

Source with_user_lines(const capture::KernelText& kernel) {
  const Source& source = kernel.source;
  std::map<int, std::string> files = capture::source_files_of(source.text());
  if (!kernel.originals.empty()) {
    std::erase_if(files, [&](const auto& file) {
      return std::ranges::none_of(kernel.originals,
                                  [&](const auto& original) { return original.first == file.second; });
    });
  }
  std::vector<Source> parts;
  std::optional<Origin> origin;
  std::uint32_t done = 0;
  const auto take_until = [&](std::uint32_t end) {
    const std::string_view text = source.text({std::exchange(done, end), end});
    parts.push_back(origin ? text_from(*origin, text) : Source(std::string(text)));
  };
  for (const ListedFunction& function : emulator::list_ptx(source.text()).functions) {
    for (const ListedStatement& statement : function.body) {
      const std::optional<Origin> next = statement.word == ".loc" ? origin_of(statement, files) : std::nullopt;
      if (!next || next == origin) continue;
      take_until(source.line_range(source.line_at(range_in(source, statement.text).begin)).begin);
      origin = next;
    }
  }
  if (!origin) return source;
  take_until(source.text().size());
  return Source::join(parts);
}

Source without_blank_lines(const Source& source) {
  Edit edit;
  for (const std::string_view line : lines_of(source.text())) {
    const Range range = range_in(source, line);
    const auto kept = static_cast<std::uint32_t>(line.find_last_not_of(" \t\r") + 1);
    const std::uint32_t end = std::min<std::uint32_t>(range.end + (kept == 0 ? 1 : 0), source.text().size());
    if (range.begin + kept < end) edit += Edit::remove({range.begin + kept, end});
  }
  return source.apply(edit);
}

}  // namespace

Range range_in(const Source& source, std::string_view part) {
  const auto begin = static_cast<std::uint32_t>(part.data() - source.text().data());
  return {begin, begin + static_cast<std::uint32_t>(part.size())};
}

Source bare_kernel(const capture::KernelText& text) {
  const Source source = with_user_lines(text);
  const emulator::Listing listing = emulator::list_ptx(source.text());
  std::vector<Edit> edits;
  const auto remove = [&](std::string_view part) { edits.push_back(Edit::remove(range_in(source, part))); };
  for (const ListedStatement& statement : listing.statements) {
    if (statement.word == ".file" || statement.word == ".section") remove(statement.text);
    if (statement.word == ".target" && contains_any(statement.text, {"debug"}))
      remove(statement.text.substr(std::min(statement.text.size(), statement.text.rfind(','))));
  }
  for (const ListedFunction& function : listing.functions) {
    if (function.is_kernel && function.name != text.entry) remove(function.text);
    for (const ListedStatement& statement : function.body) {
      if (statement.word == ".loc") remove(statement.text);
    }
  }
  for (const Token& token : tokenize(source.text())) {
    if (token.kind == Token::Kind::comment) remove(token.text);
  }
  return without_blank_lines(source.apply(edits));
}

std::string with_own_lines(const Source& source) {
  const emulator::Listing listing = emulator::list_ptx(source.text());
  std::string text;
  std::uint32_t done = 0;
  for (const ListedStatement* instruction : listing.instructions()) {
    const std::uint32_t begin = range_in(source, instruction->text).begin;
    const int line = source.line_at(begin);
    text += source.text({std::exchange(done, begin), begin});
    text += fmt::format("\n.loc 1 {} {}\n", line, begin - source.line_range(line).begin + 1);
  }
  return fmt::format("{}{}\n.file 1 \"{}\"\n", text, source.text().substr(done), launch::candidate_file_name);
}

}  // namespace cushrink::ptx
