#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "source/clang/flatten/flattener.h"
#include "source/clang/slice/types.h"

namespace cushrink {

// CUDA's own types and functions keep their names. Libraries are written out, the standard one too.
bool Flattener::is_foreign(const clang::Decl& declaration) const {
  if (main_file_offset(context_, declaration.getLocation())) return false;
  const clang::NamespaceDecl* outermost = nullptr;
  for (const clang::DeclContext* scope = declaration.getDeclContext(); scope; scope = scope->getParent()) {
    if (const auto* space = llvm::dyn_cast<clang::NamespaceDecl>(scope)) outermost = space;
  }
  return !outermost || outermost->getName() == "nvcuda" || outermost->isAnonymousNamespace();
}

std::string Flattener::fresh_name(std::string wanted, std::set<std::string>& scope) {
  wanted.erase(0, wanted.find_first_not_of("_0123456789"));
  if (wanted.empty()) wanted = "unnamed";
  const bool is_global = &scope == &global_names_;
  const auto is_taken = [&](const std::string& name) {
    const clang::IdentifierInfo& word = context_.Idents.get(name);
    const auto is_toolkits = [&](const clang::Decl* other) { return is_foreign(*other); };
    return scope.contains(name) || (is_global ? local_names_ : global_names_).contains(name) ||
           word.getTokenID() != clang::tok::identifier || name == "main" ||
           (is_global && std::ranges::any_of(context_.getTranslationUnitDecl()->lookup(&word), is_toolkits));
  };
  std::string name = wanted;
  for (int number = 2; is_taken(name); number++) name = wanted + std::to_string(number);
  scope.insert(name);
  if (!is_global) local_names_.insert(name);
  return name;
}

std::string Flattener::local_name(const clang::ValueDecl& variable) {
  return frame_.locals[&variable] = fresh_name(variable.getIdentifier() ? variable.getName().str() : "", frame_.names);
}

std::string Flattener::declare(clang::QualType type, const std::string& name) {
  type = type.getCanonicalType();
  if (type->isFunctionPointerType() || type->isNullPtrType()) return "void *" + name;
  if (type->isPointerType() || type->isReferenceType()) {
    const std::string inner = (type->isPointerType() ? "*" : "&") + name;
    return declare(type->getPointeeType(), type->getPointeeType()->isArrayType() ? "(" + inner + ")" : inner);
  }
  if (const clang::ArrayType* array = context_.getAsArrayType(type)) {
    const auto* sized = llvm::dyn_cast<clang::ConstantArrayType>(array);
    return declare(array->getElementType(),
                   fmt::format("{}[{}]", name, sized ? std::to_string(sized->getZExtSize()) : ""));
  }
  const clang::TagDecl* tag = type->getAsTagDecl();
  std::string word;
  if (tag ? is_foreign(*tag) : type->isBuiltinType()) {
    word = spell(context_, type.getUnqualifiedType());
  } else if (const auto* enumeration = llvm::dyn_cast_or_null<clang::EnumDecl>(tag)) {
    word = declare(enumeration->getIntegerType());
  } else if (tag) {
    word = record_name(*llvm::cast<clang::CXXRecordDecl>(tag));
  } else {
    throw NoPlainForm();
  }
  return (type.isVolatileQualified() ? "volatile " : "") + word + (name.empty() ? "" : " " + name);
}

std::string Flattener::record_name(const clang::CXXRecordDecl& record) {
  Record& known = records_[record.getCanonicalDecl()];
  if (known.name.empty()) {
    known.name = fresh_name(record.getIdentifier() ? record.getName().str() : "Closure", global_names_);
    output_ += fmt::format("{}{} {};\n", mark({}), record.isUnion() ? "union" : "struct", known.name);
  }
  return known.name;
}

// A launch's bytes must mean the same, so each member keeps its offset. An empty base has none.
const std::vector<Flattener::Member>& Flattener::members_of(const clang::CXXRecordDecl& record) {
  const std::string name = record_name(record);
  std::optional<std::vector<Member>>& known = records_[record.getCanonicalDecl()].members;
  if (known) return *known;
  if (!record.hasDefinition() || record.isInvalidDecl() || record.getNumVBases() > 0) throw NoPlainForm();
  const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
  std::vector<Member> members;
  std::set<std::string> names{name};
  std::string body;
  std::uint64_t end = 0;
  std::uint64_t alignment = 1;
  const auto add_member = [&](const clang::Decl* member, const std::string& wanted, clang::QualType type,
                              std::uint64_t offset, const std::string& width) {
    if (type->isReferenceType()) type = context_.getPointerType(type->getPointeeType());
    complete(type);
    const clang::TypeInfoChars info = context_.getTypeInfoInChars(type.getCanonicalType());
    if (offset > llvm::alignTo(end, info.Align.getQuantity())) {
      members.push_back({fresh_name("padding", names)});
      body += fmt::format("char {}[{}];\n", members.back().name, offset - end);
    }
    members.push_back({fresh_name(wanted, names), member});
    body += declare(type, members.back().name) + width + ";\n";
    end = offset + info.Width.getQuantity();
    alignment = std::max<std::uint64_t>(alignment, info.Align.getQuantity());
  };
  for (const clang::CXXBaseSpecifier& specifier : record.bases()) {
    const clang::CXXRecordDecl* base = specifier.getType()->getAsCXXRecordDecl();
    if (!base->isEmpty())
      add_member(base, "base", specifier.getType(), layout.getBaseClassOffset(base).getQuantity(), "");
  }
  std::map<const clang::FieldDecl*, std::string> captured;
  if (record.isLambda()) {
    for (const auto& [field, capture] : llvm::zip(record.fields(), record.captures()))
      captured[field] = capture.capturesVariable() ? capture.getCapturedVar()->getNameAsString() : "outer";
  }
  for (const clang::FieldDecl* field : record.fields()) {
    if (field->isZeroSize(context_)) continue;
    add_member(field, record.isLambda() ? captured[field] : field->getNameAsString(), field->getType(),
               layout.getFieldOffset(field->getFieldIndex()) / 8,
               field->isBitField() ? fmt::format(" : {}", field->getBitWidthValue()) : "");
  }
  const std::uint64_t wanted = layout.getAlignment().getQuantity();
  output_ += fmt::format("{}{} {}{} {{\n{}}};\n", mark(record.getLocation()), record.isUnion() ? "union" : "struct",
                         wanted > alignment ? fmt::format("alignas({}) ", wanted) : "", name, body);
  return known.emplace(std::move(members));
}

// Empty if the member takes no room.
std::string Flattener::member_name(const clang::CXXRecordDecl& record, const clang::Decl& member) {
  const std::vector<Member>& members = members_of(record);
  const auto found = std::ranges::find(members, &member, &Member::declaration);
  return found == members.end() ? "" : found->name;
}

void Flattener::complete(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record && !is_foreign(*record)) members_of(*record);
}

std::string Flattener::initialiser(const clang::CXXRecordDecl& record,
                                   const std::map<const clang::Decl*, std::string>& values) {
  const std::vector<Member>& members = members_of(record);
  Lines parts;
  for (const Member& member : members) {
    const auto value = values.find(member.declaration);
    if (!record.isUnion()) {
      parts.push_back(value == values.end() ? "{}" : value->second);
    } else if (value != values.end()) {
      parts = {(&member == members.data() ? "" : "." + member.name + " = ") + value->second};
    }
  }
  while (!parts.empty() && parts.back() == "{}") parts.pop_back();
  return fmt::format("{}{{{}}}", record_name(record), fmt::join(parts, ", "));
}

// A launch names a variable with its namespaces, so those stay.
std::string Flattener::global(const clang::VarDecl& variable) {
  if (is_foreign(variable)) return spell(variable);
  if (const auto known = globals_.find(variable.getCanonicalDecl()); known != globals_.end()) return known->second;
  const bool is_shared = variable.hasAttr<clang::CUDASharedAttr>();
  const clang::Expr* given = is_shared ? nullptr : variable.getAnyInitializer();
  const bool keeps_scope = !is_shared && variable.getDeclContext()->isNamespace() &&
                           !variable.isInAnonymousNamespace() && !variable.getType().isConstant(context_);
  const std::string name =
      keeps_scope ? variable.getNameAsString() : fresh_name(variable.getName().str(), global_names_);
  const std::string qualified = keeps_scope ? spell(variable) : name;
  complete(variable.getType());
  const bool has_value = given && !llvm::isa<clang::CXXConstructExpr>(given);
  std::string definition = fmt::format("{}{} {}{};\n", is_shared && variable.hasExternalStorage() ? "extern " : "",
                                       is_shared ? "__shared__" : "__device__", declare(variable.getType(), name),
                                       has_value ? " = " + text(given) : "");
  if (keeps_scope)
    definition = fmt::format("namespace {} {{\n{}}}\n", qualified.substr(0, qualified.rfind("::")), definition);
  output_ += mark(variable.getLocation()) + definition;
  return globals_[variable.getCanonicalDecl()] = qualified;
}

}  // namespace cushrink
