#pragma once

#include <optional>
#include <unordered_map>

#include "passes/pass.h"
#include "passes/phrase.h"
#include "source/syntax.h"

namespace cushrink {

// `struct`, `class` or `union`.
const Token& keyword_of(const Material& material, const Node& record);
// All its members are public.
bool is_open(const Material& material, const Node& record);

Nodes fields_of(const Node& record);
Nodes constructors_of(const Node& record);
// A list in braces gives its fields in order: it has no constructor, no base and no virtual function, and is no union.
bool is_aggregate(const Node& record);

// The record or the template that a base specifier names, if this file declares it.
const Node* record_named_by(const Node& base);
// Where the constructors of the derived class initialise it.
Nodes initialisers_of(const Node& base);

// The record of which this declaration or expression is an object. Null for a pointer, an array or a header's type.
const Node* record_of(const Node& node);

// The `int *a[4]` that declares a field, with another name or none, and without its initialiser.
std::string declaration_as(const Material& material, const Node& field, const std::string& name);

// The braces, constructs and member initialisers that make an object of each record, copies aside.
class Constructions {
 public:
  explicit Constructions(const Syntax& syntax);

  const Nodes& of(const Node& record) const;

 private:
  std::unordered_map<const Node*, Nodes> by_record_;
};

// The value of one field of an aggregate: `b` of `{a, b}`, or `e.y` of any other expression.
Phrase field_value(const Node& expression, const Node& field, const Edit& changes = {});
// The expression lists the fields of an aggregate.
bool lists_fields(const Node& expression);

// One of a constructor's initialisers or of a record's bases, and the colon if it is the only one.
Edit remove_after_colon(const Material& material, const Node& item);

// A field's declaration and the values that it is initialised with. Its other uses stay.
Edit remove_field(const Material& material, const Constructions& constructions, const Node& field);

}  // namespace cushrink
