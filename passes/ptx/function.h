#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "emulator/ptx/listing.h"
#include "source/source.h"

namespace cushrink::ptx {

using Statement = emulator::ListedStatement;
using emulator::Operand;

// Where a view of the source's text lies.
Range range_of(const Source& source, std::string_view part);
// Removes such a part, and its line if nothing else is on it.
Edit removal_of(const Source& source, std::string_view part);
template <typename Part>
std::vector<std::string_view> texts_of(const std::vector<Part>& parts) {
  std::vector<std::string_view> texts;
  texts.reserve(parts.size());
  for (const Part& part : parts) texts.push_back(part.text);
  return texts;
}
// Removes one of the parts that commas separate. It can be made together with the removals of all but `kept`.
Edit removal_from_list(const Source& source, const std::vector<std::string_view>& parts, std::size_t index,
                       std::size_t kept);

// A register, variable or label that a function's body declares.
struct Name {
  std::string_view text;
  std::size_t declaration = 0;          // A statement.
  const Operand* declarator = nullptr;  // Null for a label.
  std::string_view type;                // Only of a register, such as ".b32".
  unsigned bits = 0;                    // 0 unless it is a register of one value.
  bool is_outermost = false;            // No inner braces hide it from the rest of the function.
  // Statements, in order, once for each mention. One that reads what it writes is only a writer.
  std::vector<std::size_t> writers;
  std::vector<std::size_t> readers;
};

struct Mention {
  enum class Role { result, source, address, guard };

  const Operand* operand = nullptr;
  std::size_t name = 0;
  Role role = Role::source;
};

// A function's statements, by index, with the names that connect them. It ignores the order in which they run.
class Function {
 public:
  Function(const Source& of, const emulator::ListedFunction& written);

  std::size_t size() const { return listed.body.size(); }
  const Statement& operator[](std::size_t index) const { return listed.body[index]; }
  Range range(std::string_view part) const { return range_of(source, part); }
  // The text from one part to the start of another, or to its end.
  std::string_view up_to(std::string_view first, std::string_view next) const {
    return source.text({range(first).begin, range(next).begin});
  }
  std::string_view through(std::string_view first, std::string_view last) const {
    return source.text({range(first).begin, range(last).end});
  }

  const std::vector<std::size_t>& instructions() const { return instructions_; }
  const std::vector<Name>& names() const { return names_; }
  const std::vector<Mention>& mentions(std::size_t index) const { return mentions_[index]; }
  // The name that an operand of this statement mentions, if the body declares it.
  std::optional<std::size_t> name_in(std::size_t index, const Operand& operand) const;
  // The name that a label statement declares.
  std::size_t label_at(std::size_t index) const { return partners_[index]; }
  // The statement that closes these braces.
  std::size_t closing(std::size_t open) const { return partners_[open]; }

  // It does nothing but give its results their values.
  bool is_pure(std::size_t index) const { return is_pure_[index]; }

  const Source& source;
  const emulator::ListedFunction& listed;

 private:
  std::vector<std::size_t> instructions_;
  std::vector<Name> names_;
  std::vector<std::vector<Mention>> mentions_;
  std::vector<std::size_t> partners_;
  std::vector<bool> is_pure_;
};

}  // namespace cushrink::ptx
