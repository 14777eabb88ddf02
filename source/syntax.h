#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "source/dialect.h"
#include "source/edit.h"
#include "source/source.h"

namespace cushrink {

struct Node;
using Nodes = std::vector<const Node*>;

// In a template, `spelling` may name its parameters, and the rest holds if all its instantiations agree.
struct Type {
  enum class Kind : std::uint8_t {
    unknown,
    none,  // void
    boolean,
    signed_integer,
    unsigned_integer,
    floating,
    enumeration,
    pointer,
    array,
    record,
  };

  Kind kind = Kind::unknown;
  bool is_const = false;
  bool is_volatile = false;
  bool is_reference = false;  // Of a declaration. The other members describe what it refers to.
  std::uint64_t size = 0;     // Bytes, or 0 if not known.
  std::string spelling;       // Without the three above. Empty unless `spelling name;` declares a variable.

  bool is_integer() const { return kind == Kind::signed_integer || kind == Kind::unsigned_integer; }
  bool is_arithmetic() const { return is_integer() || kind == Kind::boolean || kind == Kind::floating; }
  bool is_scalar() const { return is_arithmetic() || kind == Kind::enumeration || kind == Kind::pointer; }
  bool operator==(const Type&) const = default;
};

// The comments name the roles of the children.
enum class Kind : std::uint8_t {
  unit,

  // Declarations. The range holds a leading `template <...>`, the attributes and a closing `;`.
  name_space,          // Also `extern "C" { }`, with no name.
  function,            // template_parameter, parameter, member_initialiser, body. `type` is what it returns.
  parameter,           // initialiser (the default), extent
  declaration,         // `int a = 1, *b;` in any scope. `type_range` is `int`. A statement too.
  variable,            // initialiser, extent. A child of a declaration: `a = 1` or `*b`.
  field,               // Likewise.
  record,              // template_parameter, base, and the members
  base,                // `public Base<T>`. `target` is the record.
  access,              // `public:`
  member_initialiser,  // argument. `x(1)` of a constructor. `target` is the field or the base's record.
  enumeration,
  enumerator,          // initialiser
  alias,               // typedef or using. `type_range` is the aliased type, if it is written in one piece.
  template_parameter,  // initialiser (the default)
  other_declaration,   // static_assert, friend, using namespace, an explicit instantiation...

  // Statements. The range holds the closing `;`, and a loop's `#pragma` with the line break before it.
  block,                 // statement
  expression_statement,  // operand
  if_statement,          // init, condition, body, otherwise
  for_loop,              // init (a statement, with its `;`), condition, step, body
  range_loop,            // init (the declaration), operand, body
  while_loop,            // condition, body
  do_loop,               // body, condition
  switch_statement,      // init, condition, body
  case_label,            // operand (none for `default`), body
  label,                 // body
  goto_statement,        // `target` is the label.
  break_statement,       // `target` is the loop or switch.
  continue_statement,    // Likewise.
  return_statement,      // operand. `target` is the function or lambda.
  empty_statement,
  asm_statement,    // text, output, input, clobber. Each operand's constraint is in its `constraint` sibling before it.
  other_statement,  // try, or a macro that is a statement

  // Expressions. What the compiler adds, such as conversions and default arguments, has no node.
  literal,
  reference,  // template_argument. A name.
  member,     // object (none for an implicit `this`), template_argument. `threadIdx.x` is a member with an object.
  this_pointer,
  call,         // callee, argument. `target` is the function or lambda. Of `functor(x)`, the callee is `functor`.
  launch,       // callee, configuration (two to four), argument
  subscript,    // left, right
  unary,        // operand. `name` is the operator, here and in the next two, overloaded or not.
  binary,       // left, right
  assignment,   // left, right. Also `+=` and the like.
  conditional,  // condition, left, right
  cast,         // operand. `type_range` is the type as written.
  parentheses,  // operand
  braces,       // argument. `{1, 2}`
  construct,    // argument. `S(1, 2)`, `S{1}`, or the `(1, 2)` of `S s(1, 2)`. `target` is the constructor.
  lambda,       // parameter, body. `name_range` is `[captures]`. `type` is what it returns.
  size_of,      // operand. Also alignof.
  macro,        // A macro's expansion, or an expression that a macro cuts across. Its arguments are children.
  other_expression,

  // Parts.
  type_name,          // template_argument. A use of a record, enumeration, alias, template parameter or namespace.
  template_argument,  // operand
  attribute,          // argument. `__shared__`, `__launch_bounds__(64)`: `name` is the first word.
};

// A node's place in its parent.
enum class Role : std::uint8_t {
  none,
  statement,
  init,
  condition,
  step,
  body,
  otherwise,
  operand,
  left,
  right,
  object,
  callee,
  argument,
  configuration,
  parameter,
  template_parameter,
  template_argument,
  base,
  member_initialiser,
  initialiser,
  extent,
  text,
  constraint,
  output,
  input,
  clobber,
};

// What the context does with an expression, seen through parentheses.
enum class Usage : std::uint8_t {
  other,      // Called, a member or an element selected from it, or not known.
  read,       // An rvalue, or an lvalue whose value is loaded: another value of its type can take its place.
  discarded,  // A statement, a loop's step, the left of a comma.
  assigned,   // The left of `=`.
  updated,    // The left of `+=`, the operand of `++`.
  bound,      // Its address is taken, or a reference is bound to it.
};

struct Flags {
  // Inherited by all that is inside.
  bool on_device = false;       // In a __global__ or __device__ function, or a variable in device memory.
  bool on_host = false;         // In a function that the host can run.
  bool in_template = false;     // In the text of a template.
  bool in_macro = false;        // In an argument of a macro, which may use it twice or not at all.
  bool needs_constant = false;  // An array bound, a template argument, a case, a constexpr or static initialiser...
  bool unevaluated = false;     // Under sizeof or decltype.

  // Of an expression or a statement: it writes, reads a volatile, or calls what may do so. Of a function or a lambda: a
  // call of it may, its own variables aside.
  bool has_effects = false;
  bool is_lvalue = false;
  bool is_postfix = false;     // `i++`
  bool is_overloaded = false;  // An operator that calls `target`, or a call of a functor.
  bool is_arrow = false;       // `p->x`

  bool has_hidden_uses = false;    // A macro's body, a header or the compiler uses it: `uses` is not complete.
  bool has_hidden_return = false;  // Of a function or a lambda: a `return` in it is written by a macro.
  bool is_kernel = false;
  bool is_method = false;   // A member function that has a `this`.
  bool is_special = false;  // A constructor, a destructor or a conversion.
  bool is_virtual = false;
  bool is_constexpr = false;  // Also of `if constexpr`, and of a const variable that a constant expression needs.
  bool is_static = false;     // A variable that outlives a call: global, static or __shared__.
  bool is_shared = false;
  bool is_variadic = false;  // A function with `...`, or a pack.
  bool is_union = false;
  bool is_specialisation = false;  // Explicit or partial. `target` is the template.
};

struct Node {
  Kind kind = Kind::unit;
  Role role = Role::none;
  Usage usage = Usage::other;
  Flags flags;

  // A part that a node lacks is empty.
  Range range;
  Range name_range;      // Without qualifiers.
  Range type_range;      // Of a variable or parameter, the `int` of `const int *p`. Of a function, what it returns.
  Range list_range;      // Parameters, arguments or members, with the brackets around them.
  Range template_range;  // `template <...>` of a declaration, `<...>` of a use, `<<<...>>>` of a launch.

  std::string name;  // What is declared or named. A call has its callee's.
  Type type;
  // Of a constant arithmetic expression or an enumerator: a literal of the promoted type ("7u", "-3", "0.5f", "true").
  std::string value;
  // Of a template parameter: its argument in each instantiation, in the same order for all of a template's parameters.
  std::vector<std::string> arguments;

  const Node* parent = nullptr;
  Nodes children;  // In the order of the text. They lie inside `range` and do not overlap.

  // What a name refers to, if it is declared in this file: the definition, or else the first declaration. A declaration
  // other than that one has it as its target too.
  const Node* target = nullptr;
  const Node* type_target = nullptr;  // The record of `type`, if it is one or points to one.
  // The references, members, type names, constructs, overloaded operators, member initialisers and jumps (not returns)
  // that have this target. A call is not among them: its callee is.
  Nodes uses;
  Nodes redeclarations;

  bool is(Kind other) const { return kind == other; }
  bool is(std::initializer_list<Kind> kinds) const;
  bool is_declaration() const { return kind >= Kind::name_space && kind <= Kind::other_declaration; }
  bool is_statement() const { return kind >= Kind::block && kind <= Kind::other_statement; }
  bool is_loop() const { return kind >= Kind::for_loop && kind <= Kind::do_loop; }
  bool is_expression() const { return kind >= Kind::literal && kind <= Kind::other_expression; }

  // The first child in this role or of this kind, or null.
  const Node* child(Role wanted) const;
  const Node* child(Kind wanted) const;
  Nodes all(Role wanted) const;
  Nodes all(Kind wanted) const;
  // The nearest ancestor of one of the kinds, or null.
  const Node* enclosing(std::initializer_list<Kind> kinds) const;
  const Node* enclosing_function() const { return enclosing({Kind::function, Kind::lambda}); }
  // This node and all that is inside it, parents first.
  std::span<const Node> subtree() const;
  bool contains(const Node& other) const;
  const Node& without_parentheses() const;
};

// The code of one file as it is written, in plain data. Templates appear once, not for each instantiation. An immutable
// value, cheap to copy.
class Syntax {
 public:
  // The nodes come parents first and in the order of the text, and point only at each other.
  Syntax(Source source, std::vector<Node> nodes, bool has_errors);

  const Source& source() const { return source_; }
  std::string_view text(Range range) const { return source_.text(range); }
  const Node& root() const { return nodes_->front(); }
  std::span<const Node> nodes() const { return *nodes_; }
  Nodes all(std::initializer_list<Kind> kinds) const;
  Nodes all(Kind kind) const { return all({kind}); }
  // Clang refused some of the code, and the tree lacks those parts.
  bool has_errors() const { return has_errors_; }

 private:
  Source source_;
  std::shared_ptr<const std::vector<Node>> nodes_;
  bool has_errors_;
};

// CUDA is read as the device side sees it. Nothing if Clang crashes, or if errors leave no useful tree. Thread-safe.
std::optional<Syntax> parse(const Source& source, const Dialect& dialect);

}  // namespace cushrink
