#include "oracle/subjects/compilation/pruned_headers.h"

#include <algorithm>

#include "source/unmentioned.h"
#include "support/text.h"

namespace cushrink::compilation {
namespace {

// The front end looks these up by itself.
constexpr std::string_view implied_names = R"(dim3 uint3 threadIdx blockIdx blockDim gridDim warpSize cudaStream_t
  __cudaPushCallConfiguration initializer_list type_info size_t align_val_t tuple_size tuple_element get begin end
  strong_ordering weak_ordering partial_ordering less greater equal equivalent unordered
)";

}  // namespace

std::string with_pruned_headers(std::string_view preprocessed, const std::string& file_name) {
  // Both have the same offsets. In the second, the file's own lines are blank.
  std::string whole;
  std::string headers;
  std::string own(implied_names);
  bool is_own = false;
  for (const std::string_view line : lines_of(preprocessed)) {
    if (line.starts_with("# ")) {
      is_own = contains_any(line, {'"' + file_name + '"'});
    } else if (!line.empty()) {
      whole.append(line) += '\n';
      (is_own ? headers.append(line.size(), ' ') : headers.append(line)) += '\n';
      if (is_own) own.append(line) += '\n';
    }
  }
  const std::vector<Token> tokens = tokenize(headers);
  std::vector<Range> unused = unmentioned_declarations(Outline(tokens, Language::cuda), tokenize(own));
  std::ranges::sort(unused);
  std::string pruned;
  std::size_t done = 0;
  for (const Range range : unused) {
    if (range.begin < done || whole.compare(range.begin, range.size(), headers, range.begin, range.size()) != 0)
      continue;
    pruned.append(whole, done, range.begin - done);
    done = range.end;
  }
  return pruned.append(whole, done);
}

}  // namespace cushrink::compilation
