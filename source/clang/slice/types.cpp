#include "source/clang/slice/types.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>

#include <algorithm>

namespace cushrink {
namespace {

using clang::QualType;
using Kind = TypeLayout::Kind;

clang::PrintingPolicy file_scope_policy(const clang::ASTContext& context) {
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  policy.SuppressTagKeyword = true;
  policy.PrintAsCanonical = true;
  policy.UsePreferredNames = false;
  policy.SplitTemplateClosers = true;  // `>>>` would end a launch's configuration.
  return policy;
}

Kind scalar_kind(QualType type) {
  if (type->isBooleanType()) return Kind::boolean;
  if (type->isEnumeralType()) return Kind::enumeration;
  if (type->isSpecificBuiltinType(clang::BuiltinType::Float) ||
      type->isSpecificBuiltinType(clang::BuiltinType::Double)) {
    return Kind::floating;
  }
  if (!type->isIntegerType()) return Kind::opaque;
  return type->isSignedIntegerType() ? Kind::signed_integer : Kind::unsigned_integer;
}

bool is_hidden(const clang::Decl& declaration) {
  return declaration.getAccess() == clang::AS_private || declaration.getAccess() == clang::AS_protected;
}

bool runs_on_host(const clang::FunctionDecl& function) {
  return function.hasAttr<clang::CUDAHostAttr>() || !function.hasAttr<clang::CUDADeviceAttr>();
}

}  // namespace

std::string spell(const clang::ASTContext& context, QualType type, const std::string& declared_name) {
  std::string text = declared_name;
  type.getCanonicalType().getAsStringInternal(text, file_scope_policy(context));
  return text;
}

std::string spell(const clang::NamedDecl& declaration) {
  std::string text;
  llvm::raw_string_ostream out(text);
  declaration.getNameForDiagnostic(out, file_scope_policy(declaration.getASTContext()), true);
  return text;
}

std::size_t TypeTable::add(QualType type) {
  type = type.getNonReferenceType().getUnqualifiedType();
  const auto [entry, is_new] =
      indices_.emplace(std::pair(type.getCanonicalType().getAsOpaquePtr(), spelling_of(type)), types_.size());
  if (is_new) {
    types_.emplace_back();
    TypeLayout layout = describe(type);
    types_[entry->second] = std::move(layout);
  }
  return entry->second;
}

TypeLayout TypeTable::describe(QualType type) {
  TypeLayout layout{.spelling = spelling_of(type), .size = 1, .declarable = is_declarable(type)};
  if (type->isIncompleteType() || type->isFunctionType()) return layout;
  layout.size = context_.getTypeSizeInChars(type).getQuantity();
  if (type->isPointerType() && !type->isFunctionPointerType()) {
    layout.kind = Kind::pointer;
    layout.element = add(type->getPointeeType());
  } else if (const auto* array = context_.getAsConstantArrayType(type)) {
    layout.kind = Kind::array;
    layout.element = add(array->getElementType());
  } else if (const auto* record = type->getAsCXXRecordDecl()) {
    std::vector<TypeLayout::Member> members;
    if (!add_members(*record, 0, members)) return layout;
    layout.kind = Kind::record;
    layout.members = std::move(members);
  } else if (layout.size <= sizeof(std::uint64_t)) {
    layout.kind = scalar_kind(type);
  }
  return layout;
}

std::string TypeTable::spelling_of(QualType type) const {
  if (type->isPointerType() && !type->isFunctionPointerType()) {
    const QualType pointee = type->getPointeeType().getUnqualifiedType();
    if (pointee->isConstantArrayType())
      return spelling_of(context_.getBaseElementType(pointee)).empty() ? "" : spell(context_, pointee, "(*)");
    const std::string text = spelling_of(pointee);
    if (text.empty()) return {};
    // C++ adds no const below the first level.
    return pointee->isPointerType() ? spell(context_, pointee, "*") : text + " *";
  }
  if (type->isArrayType()) return {};
  if (const auto* alias = type->getAs<clang::TypedefType>()) {
    const clang::TypedefNameDecl& name = *alias->getDecl();
    const bool is_plain = name.getDeclContext()->isFileContext() && !name.getDescribedTemplate();
    if (is_plain && reach_.keeps(name) && !name.getUnderlyingType().hasQualifiers()) return spell(name);
  }
  if (const clang::TagDecl* tag = type->getAsTagDecl(); tag && (is_hidden(*tag) || !tag->hasNameForLinkage()))
    return {};
  if (type->isFunctionType() || type->isFunctionPointerType() || type->isMemberPointerType()) return {};
  return type->isSpecificBuiltinType(clang::BuiltinType::UInt) ? "unsigned" : spell(context_, type);
}

bool TypeTable::add_members(const clang::CXXRecordDecl& record, std::size_t offset,
                            std::vector<TypeLayout::Member>& members) {
  if (record.isUnion() || record.isDynamicClass()) return false;
  const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
  for (const clang::CXXBaseSpecifier& base : record.bases()) {
    const clang::CXXRecordDecl* parent = base.getType()->getAsCXXRecordDecl();
    if (parent->isEmpty()) continue;
    if (base.getAccessSpecifier() != clang::AS_public) return false;
    if (!add_members(*parent, offset + layout.getBaseClassOffset(parent).getQuantity(), members)) return false;
  }
  for (const clang::FieldDecl* field : record.fields()) {
    const QualType type = field->getType();
    std::string name = field->getNameAsString();
    const bool hides_another = std::ranges::count(members, name, &TypeLayout::Member::name) > 0;
    if (field->isBitField() || name.empty() || hides_another || type->isReferenceType()) return false;
    // A closure's fields are written anew, public and without const.
    if (!record.isLambda() && (is_hidden(*field) || type.isConstant(context_))) return false;
    members.push_back({std::move(name), offset + layout.getFieldOffset(field->getFieldIndex()) / 8, add(type)});
  }
  return true;
}

bool TypeTable::is_declarable(QualType type) const {
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record) return !type->isReferenceType();
  if (!record->hasDefinition()) return false;
  const auto survives = [this](const clang::Decl& member) {
    return !member.isImplicit() && (reach_.keeps(member) || !main_file_offset(context_, member.getLocation()));
  };
  bool has_constructor = false;
  for (const clang::Decl* member : record->decls()) {
    const auto* constructor = llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(member->getAsFunction());
    if (!constructor || !survives(*member)) continue;
    has_constructor = true;
    if (constructor->isDefaultConstructor() && runs_on_host(*constructor)) {
      return !is_hidden(*constructor) && !constructor->isDeleted();
    }
  }
  const auto field_is_declarable = [&](const clang::FieldDecl* field) {
    if (field->hasInClassInitializer()) return true;
    return is_declarable(field->getType()) && (record->isLambda() || !field->getType().isConstant(context_));
  };
  return !has_constructor && std::ranges::all_of(record->fields(), field_is_declarable) &&
         std::ranges::all_of(record->bases(), [this](const auto& base) { return is_declarable(base.getType()); });
}

}  // namespace cushrink
