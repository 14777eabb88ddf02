#include "source/flatten.h"

#include "source/ask_clang.h"
#include "source/tokens.h"

namespace cushrink {

std::optional<FlatKernel> flatten_kernel(const Source& source, const Dialect& dialect) {
  const std::optional<std::string> answer = ask_clang({"flatten-kernel", source.text(), dialect});
  if (!answer) return {};
  std::vector<Source> parts;
  for (std::size_t at = answer->find(origin_mark); at != std::string::npos;) {
    const std::size_t begin = answer->find(origin_mark, at + 1) + 1;
    const Origin origin =
        begin == at + 2 ? Origin{} : source.origin_at(std::stoul(answer->substr(at + 1, begin - at - 2)));
    at = answer->find(origin_mark, begin);
    parts.push_back(Source::with_origin(answer->substr(begin, at - begin), origin));
  }
  FlatKernel flat{Source::join(parts)};
  const std::vector<Token> tokens = tokenize(flat.source.text());
  flat.name = std::ranges::find(tokens, "__global__", &Token::text)[2].text;
  return flat;
}

}  // namespace cushrink
