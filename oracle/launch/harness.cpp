#include "oracle/launch/harness.h"

#include <algorithm>

#include "source/splice.h"
#include "source/tokens.h"

namespace cushrink::launch {
namespace {

// The hooks are those of messages.h, and the kinds those of Element. The names are reserved ones, since the user's
// macros are in force.
constexpr const char* prelude = R"(
extern "C" __device__ void *cushrink_allocate(size_t, size_t, size_t, size_t);
extern "C" __device__ void cushrink_configure(size_t, size_t, size_t, size_t, size_t, size_t, size_t);
extern "C" __device__ void *cushrink_argument(size_t);
template <int __Kind, size_t __Size> struct cushrink_is { enum { __kind = __Kind, __size = __Size }; };
template <class __T> struct cushrink_element : cushrink_is<0, 1> {};
template <class __T> struct cushrink_element<volatile __T> : cushrink_element<__T> {};
#define CUSHRINK_IS(__T, __KIND) template <> struct cushrink_element<__T> : cushrink_is<__KIND, sizeof(__T)> {};
#define CUSHRINK_INTEGER(__T) CUSHRINK_IS(signed __T, 1) CUSHRINK_IS(unsigned __T, 2)
CUSHRINK_INTEGER(char) CUSHRINK_INTEGER(short) CUSHRINK_INTEGER(int) CUSHRINK_INTEGER(long) CUSHRINK_INTEGER(long long)
CUSHRINK_IS(char, 1) CUSHRINK_IS(float, 3) CUSHRINK_IS(double, 3) CUSHRINK_IS(bool, 4)
template <bool __Managed, class __T> __device__ void cushrink_malloc(__T **__pointer, size_t __size) {
  *__pointer = (__T *)cushrink_allocate(__size, __Managed, cushrink_element<__T>::__kind, cushrink_element<__T>::__size);
}
template <class __T> __device__ void cushrink_to_symbol(const __T *__from, size_t __size) {
  memcpy(cushrink_allocate(__size, 1, 0, 1), __from, __size);
}
template <class... __Unused> __device__ void cushrink_shape(dim3 __grid, dim3 __block, size_t __bytes = 0) {
  cushrink_configure(__grid.x, __grid.y, __grid.z, __block.x, __block.y, __block.z, __bytes);
}
template <class... __Parameters> struct cushrink_call {
  __device__ void operator()(const __Parameters &...__values) {
    void *__in_order[] = {nullptr, memcpy(cushrink_argument(sizeof __values), &__values, sizeof __values)...};
  }
};
template <class... __Parameters> __device__ cushrink_call<__Parameters...> cushrink_launcher(void (*)(__Parameters...));
extern "C" __global__ void cushrink_main)";

class Reader {
 public:
  explicit Reader(std::string_view text) : text_(text), tokens_(tokenize(text)) {
    std::erase_if(tokens_, [](const Token& token) { return token.kind == Token::Kind::comment || token.in_directive; });
  }

  std::optional<Harness> read() {
    std::size_t main = tokens_.size();
    while (main > 0 && !spells(main - 1, {"int", "main", "(", ")", "{"})) main--;
    if (main-- == 0) return std::nullopt;
    harness_.main_begin = tokens_[main].range.begin;
    edit_ = Edit::replace(span(main, main + 2), prelude);

    std::size_t at = main + 5;
    while (at < tokens_.size() && harness_.kernel.empty()) {
      const std::size_t end = find(at, {";", "{"});
      if (end == tokens_.size()) return std::nullopt;
      // A block cannot hold a store or the launch, which would fail to compile there.
      const bool is_block = tokens_[end].text == "{" && find(at, {"<<<"}) > end;
      const std::size_t last = is_block ? find(end + 1, {"}"}) : find(at, {";"});
      if (last == tokens_.size() || (!is_block && !read_statement(at, last))) return std::nullopt;
      at = last + 1;
    }
    if (harness_.kernel.empty() || at + 1 != tokens_.size()) return std::nullopt;
    harness_.staged = splice(text_, {&edit_, 1}).text;
    return harness_;
  }

 private:
  using Words = std::initializer_list<std::string_view>;

  bool spells(std::size_t at, Words words) const {
    return at + words.size() <= tokens_.size() &&
           std::ranges::equal(std::span(tokens_).subspan(at, words.size()), words, {}, &Token::text);
  }

  // The first of the words that lies outside brackets.
  std::size_t find(std::size_t at, Words words) const {
    for (int depth = 0; at < tokens_.size(); at++) {
      const std::string_view word = tokens_[at].text;
      if (depth == 0 && std::ranges::find(words, word) != words.end()) break;
      if (word == "(" || word == "[" || word == "{") depth++;
      if (word == ")" || word == "]" || word == "}") depth--;
    }
    return at;
  }

  Range span(std::size_t first, std::size_t end) const {
    return {tokens_[first].range.begin, tokens_[end - 1].range.end};
  }
  std::string text(Range range) const { return std::string(text_.substr(range.begin, range.size())); }

  bool read_statement(std::size_t first, std::size_t semicolon) {
    const std::uint32_t end = tokens_[semicolon].range.end;
    const bool managed = spells(first, {"cudaMallocManaged", "(", "&"});
    if (managed || spells(first, {"cudaMalloc", "(", "&"})) {
      if (!spells(first + 4, {","}) || first + 6 >= semicolon) return false;
      harness_.stores.push_back(
          {std::string(tokens_[first + 3].text), false, managed, span(first + 5, semicolon - 1), end});
      edit_ += Edit::replace(tokens_[first].range, managed ? "cushrink_malloc<true>" : "cushrink_malloc<false>");
    } else if (spells(first, {"memcpy", "("}) && spells(first + 5, {",", "0", ")", ";"}) &&
               tokens_[first + 4].kind == Token::Kind::string) {
      const auto store = std::ranges::find(harness_.stores, tokens_[first + 2].text, &Harness::Store::name);
      if (store == harness_.stores.end() || !store->file.empty()) return false;
      const std::string_view quoted = tokens_[first + 4].text;
      store->file = quoted.substr(1, quoted.size() - 2);
      store->load = span(first, semicolon + 1);
    } else if (spells(first, {"cudaMemcpyToSymbol", "("})) {
      const std::size_t comma = find(first + 2, {",", ")"});
      if (comma > semicolon || comma == first + 2) return false;
      const std::string name = text(span(first + 2, comma));
      harness_.stores.push_back({name, true, false, {}, end});
      edit_ += Edit::replace(span(first, comma + 1), "(void)sizeof(" + name + "), cushrink_to_symbol(");
    } else if (const std::size_t open = find(first, {"<<<", ";"}); open < semicolon) {
      const std::size_t close = find(open, {">>>"});
      if (open == first || close > semicolon || !spells(close + 1, {"("})) return false;
      harness_.kernel = text(span(first, open));
      harness_.launch = span(first, semicolon + 1);
      edit_ += Edit::replace(span(first, open + 1), "cushrink_shape(");
      edit_ += Edit::replace(tokens_[close].range, "), decltype(cushrink_launcher(&" + harness_.kernel + "))()");
    }
    return true;
  }

  std::string_view text_;
  std::vector<Token> tokens_;
  Harness harness_;
  Edit edit_;
};

}  // namespace

std::optional<Harness> read_harness(std::string_view text) { return Reader(text).read(); }

}  // namespace cushrink::launch
