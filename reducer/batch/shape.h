#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "source/source.h"
#include "source/tokens.h"

namespace cushrink {

// A source with its names, constants, comments and layout left out: `x[i] = min(y, 3);` has the shape
// `_ [ _ ] = min ( _ , _ ) ;`.
class Shapes {
 public:
  explicit Shapes(Source source);

  // All before `int main`, or all if that is nothing.
  std::string of_device_code() const;
  // The statements that touch the line. Short ones are told apart by the declarations of their variables.
  std::string of_statements(int line) const;
  // The function that holds the most of these lines, other than main. Empty if there is none.
  std::string of_function_with(const std::vector<int>& lines) const;

 private:
  struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  std::string shape(Span span) const;
  Span on_line(int line) const;
  Span whole_statements(Span span) const;
  Span function_at(std::size_t token) const;

  Source source_;
  std::vector<Token> tokens_;
  std::vector<Span> functions_;  // From the parameters' closing bracket to the end of the body.
};

}  // namespace cushrink
