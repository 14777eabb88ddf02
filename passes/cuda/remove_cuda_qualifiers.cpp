#include <algorithm>
#include <array>
#include <span>

#include "passes/pass.h"

namespace cushrink {
namespace {

constexpr auto plain =
    std::to_array<std::string_view>({"__restrict__", "__restrict", "__forceinline__", "__noinline__", "__inline__",
                                     "__host__", "__grid_constant__", "__shared__", "volatile", "__volatile__"});
constexpr auto memory_spaces = std::to_array<std::string_view>({"__constant__", "__managed__"});
constexpr auto with_arguments =
    std::to_array<std::string_view>({"__launch_bounds__", "__maxnreg__", "__cluster_dims__", "__align__", "alignas"});

bool is_one_of(std::string_view word, std::span<const std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::uint32_t end_of_arguments(std::span<const Token> after, std::uint32_t end) {
  int depth = 0;
  for (const Token& token : after) {
    depth += token.text == "(";
    if (depth == 0) break;
    depth -= token.text == ")";
    end = token.range.end;
  }
  return end;
}

class RemoveQualifiers final : public Pass {
 public:
  std::string_view name() const override { return "remove-cuda-qualifiers"; }
  std::string_view summary() const override {
    return "Removes __restrict__, __launch_bounds__, __shared__ and the like";
  }
  Traits traits() const override { return {.needs = Needs::tokens}; }
  bool reads(Language language) const override { return language == Language::cuda; }

  void propose(const Material& material, Proposals& out) const override {
    const std::vector<Token>& tokens = material.tokens;
    for (auto token = tokens.begin(); token != tokens.end(); ++token) {
      if (is_one_of(token->text, plain)) out.push_back(Edit::remove(token->range));
      if (is_one_of(token->text, memory_spaces)) out.push_back(Edit::replace(token->range, "__device__"));
      if (is_one_of(token->text, with_arguments)) {
        out.push_back(
            Edit::remove({token->range.begin, end_of_arguments({token + 1, tokens.end()}, token->range.end)}));
      }
    }
  }
};

}  // namespace

const Pass& remove_cuda_qualifiers() {
  static const RemoveQualifiers pass;
  return pass;
}

}  // namespace cushrink
