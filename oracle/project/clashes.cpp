#include "oracle/project/clashes.h"

#include <map>
#include <set>

#include "oracle/project/definitions.h"
#include "source/tokens.h"

namespace cushrink {
namespace {

using Words = std::set<std::string, std::less<>>;

constexpr std::string_view renaming_mark = "_in_file";  // The file's number follows.

struct Changes {
  Words renamed;
  std::vector<Edit> edits;
};

Words words_in(const Source& file) {
  Words words;
  for (const Token& token : tokenize(file.text()))
    if (token.kind == Token::Kind::identifier) words.emplace(token.text);
  return words;
}

std::vector<Changes> plan_changes(const std::vector<Source>& files) {
  std::vector<Changes> changes(files.size());
  std::map<std::string, std::pair<std::size_t, Definition>> holders;
  for (std::size_t file = 0; file < files.size(); ++file) {
    for (const Definition& definition : find_definitions(files[file].text())) {
      auto& [holder, first] = holders.try_emplace(definition.scope + definition.name, file, definition).first->second;
      if (holder == file) continue;
      if (definition.kind == Definition::Kind::type &&
          token_hash(files[holder].text(first.range)) == token_hash(files[file].text(definition.range))) {
        changes[file].edits.push_back(Edit::remove(definition.range));
      } else if (definition.local || (!first.local && definition.kind == Definition::Kind::variable)) {
        changes[file].renamed.insert(definition.name);
      } else if (first.local) {
        changes[holder].renamed.insert(definition.name);
        holder = file;
        first = definition;
      }
    }
  }
  return changes;
}

void add_renamings(const Source& file, const std::string& suffix, Changes& changes) {
  const std::vector<Token> tokens = tokenize(file.text());
  bool in_include = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    in_include = tokens[i].in_directive && !tokens[i].starts_line && (in_include || tokens[i].text == "include");
    const bool is_member = i > 0 && (tokens[i - 1].text == "." || tokens[i - 1].text == "->");
    const bool is_standard = i > 1 && tokens[i - 1].text == "::" && tokens[i - 2].text == "std";
    if (changes.renamed.contains(tokens[i].text) && !is_member && !is_standard && !in_include)
      changes.edits.push_back(Edit::replace(tokens[i].range, std::string(tokens[i].text) + suffix));
  }
}

// The #undef lines for the file's macros that would change these words.
std::string macro_endings(const Source& file, const Words& later) {
  const std::vector<Token> tokens = tokenize(file.text());
  Words macros;
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i].starts_directive() && tokens[i + 1].text == "define" && later.contains(tokens[i + 2].text))
      macros.emplace(tokens[i + 2].text);
  }
  std::string lines;
  for (const std::string& macro : macros) lines += "#undef " + macro + "\n";
  return lines;
}

}  // namespace

void resolve_clashes(std::vector<Source>& files) {
  std::vector<Changes> changes = plan_changes(files);
  Words later;
  for (std::size_t i = files.size(); i-- > 0;) {
    add_renamings(files[i], std::string(renaming_mark) + std::to_string(i + 1), changes[i]);
    const Source parts[] = {files[i].apply(changes[i].edits), Source(macro_endings(files[i], later))};
    later.merge(words_in(files[i]));
    files[i] = Source::join(parts);
  }
}

std::string with_own_names(std::string_view text, std::string_view file) {
  std::string result;
  std::size_t done = 0;
  for (const Token& token : tokenize(text)) {
    const std::size_t mark = token.text.rfind(renaming_mark);
    if (token.kind != Token::Kind::identifier || mark == text.npos || file.find(token.text) != file.npos) continue;
    result += text.substr(done, token.range.begin + mark - done);
    done = token.range.end;
  }
  return result.append(text.substr(done));
}

}  // namespace cushrink
