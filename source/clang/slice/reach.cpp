#include "source/clang/slice/reach.h"

#include <clang/AST/ASTConcept.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

#include <algorithm>

namespace cushrink {
namespace {

using clang::Decl;
using llvm::dyn_cast;
using llvm::isa;

const Part* part_at(std::span<const Part> parts, std::uint32_t offset) {
  const auto found = std::ranges::upper_bound(parts, offset, {}, [](const Part& part) { return part.range.end; });
  return found != parts.end() && found->range.begin <= offset ? &*found : nullptr;
}

// Also a member of a lambda or of a local class.
bool is_local(const Decl& declaration) { return declaration.getParentFunctionOrMethod() != nullptr; }

bool may_answer_a_trait(const Decl& member) {
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(&member)) return !method->isUsed() && runs_on_device(*method);
  if (const auto* variable = dyn_cast<clang::VarDecl>(&member)) return variable->getType().isConstQualified();
  return isa<clang::RecordDecl>(member) && !member.isImplicit();
}

bool is_named_in(const Decl& declaration, const Selection::Names& names) {
  const auto* named = dyn_cast<clang::NamedDecl>(&declaration);
  return named && named->getIdentifier() && names.contains(named->getName());
}

}  // namespace

Reach::Reach(clang::ASTContext& context, std::span<const Part> parts, const Selection& selection)
    : context_(context), parts_(parts), blank_(selection) {
  ShouldVisitImplicitCode = true;
  ShouldVisitTemplateInstantiations = true;
}

void Reach::add(Decl* declaration) {
  // A local variable comes with its function, or else it is host code that a lambda captured.
  if (declaration && !(isa<clang::VarDecl>(declaration) && is_local(*declaration))) reached_.insert(declaration);
}

void Reach::add_region(Range region) {
  keep_overlapping(parts_, region, false);
  blank_.keep(region);
}

void Reach::add_namespaces_around(std::uint32_t offset) { keep_overlapping(parts_, {offset, offset + 1}, true); }

void Reach::keep(const Part& part) {
  if (!kept_.insert(&part).second) return;
  for (Decl* declaration : part.declarations) {
    if (part.parts.empty() || !isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) add(declaration);
  }
  for (const Part& inner : part.parts) {
    if (!inner.optional) keep(inner);
  }
}

void Reach::keep_overlapping(std::span<const Part> parts, Range range, bool only_namespaces) {
  const auto first = std::ranges::upper_bound(parts, range.begin, {}, [](const Part& part) { return part.range.end; });
  for (auto part = first; part != parts.end() && part->range.overlaps(range); ++part) {
    if (only_namespaces && !isa<clang::NamespaceDecl>(part->declarations.front())) continue;
    keep(*part);
    keep_overlapping(part->parts, range, only_namespaces);
  }
}

bool Reach::keeps(const Decl& declaration) const {
  const auto offset = main_file_offset(context_, declaration.getLocation());
  const Part* innermost = nullptr;
  for (const Part* part = offset ? part_at(parts_, *offset) : nullptr; part; part = part_at(part->parts, *offset)) {
    innermost = part;
  }
  return kept_.contains(innermost);
}

void Reach::follow(Decl& declaration) {
  if (const auto offset = main_file_offset(context_, declaration.getLocation()); offset && !is_local(declaration)) {
    keep_overlapping(parts_, {*offset, *offset + 1}, false);
  }
  if (!isa<clang::NamespaceDecl>(declaration)) {
    // Two kernels that each declare the same `extern __shared__` array do not need each other.
    for (Decl* other : declaration.redecls()) {
      if (!other->isLocalExternDecl()) add(other);
    }
  }
  add(dyn_cast<clang::TagDecl>(declaration.getDeclContext()));
  add(declaration.getDescribedTemplate());
  follow_instantiation(declaration);
  current_ = &declaration;
  TraverseDecl(&declaration);
}

void Reach::follow_instantiation(Decl& declaration) {
  if (auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) {
    add(function->getTemplateInstantiationPattern());
    add(function->getPrimaryTemplate());
    if (const auto* arguments = function->getTemplateSpecializationArgs())
      TraverseTemplateArguments(arguments->asArray());
  } else if (auto* record = dyn_cast<clang::CXXRecordDecl>(&declaration)) {
    add(record->getTemplateInstantiationPattern());
    // A trait that asks for a member leaves no use of it in the tree, only this mark.
    for (Decl* member : record->decls()) {
      if (member->isReferenced() && may_answer_a_trait(*member)) add(member);
    }
  } else if (auto* variable = dyn_cast<clang::VarDecl>(&declaration)) {
    add(variable->getTemplateInstantiationPattern());
  }
  if (auto* record = dyn_cast<clang::ClassTemplateSpecializationDecl>(&declaration)) {
    add(record->getSpecializedTemplate());
    TraverseTemplateArguments(record->getTemplateArgs().asArray());
  } else if (auto* variable = dyn_cast<clang::VarTemplateSpecializationDecl>(&declaration)) {
    add(variable->getSpecializedTemplate());
    TraverseTemplateArguments(variable->getTemplateArgs().asArray());
  }
}

bool Reach::TraverseDecl(Decl* declaration) {
  if (!declaration) return true;
  const bool is_root = declaration == current_ || declaration->getDescribedTemplate() == current_;
  if (!is_root && is_optional_member(*declaration) && (declaration->isImplicit() || !keeps(*declaration))) return true;
  if (auto* alias = dyn_cast<clang::UsingShadowDecl>(declaration)) add(alias->getTargetDecl());
  return DynamicRecursiveASTVisitorBase::TraverseDecl(declaration);
}

bool Reach::TraverseTemplateName(clang::TemplateName name) {
  add(name.getAsTemplateDecl());
  return DynamicRecursiveASTVisitorBase::TraverseTemplateName(name);
}

bool Reach::TraverseTemplateArgument(const clang::TemplateArgument& argument) {
  if (argument.getKind() == clang::TemplateArgument::Declaration) add(argument.getAsDecl());
  if (argument.getKind() == clang::TemplateArgument::Integral) add(argument.getIntegralType()->getAsTagDecl());
  return DynamicRecursiveASTVisitorBase::TraverseTemplateArgument(argument);
}

bool Reach::VisitConceptReference(clang::ConceptReference* reference) {
  add(reference->getNamedConcept());
  return true;
}

bool Reach::VisitType(clang::Type* type) {
  add(type->getAsTagDecl());
  if (const auto* alias = dyn_cast<clang::TypedefType>(type)) add(alias->getDecl());
  if (const auto* used = dyn_cast<clang::UsingType>(type)) add(used->getDecl()->getTargetDecl());
  if (const auto* instance = dyn_cast<clang::TemplateSpecializationType>(type)) {
    add(instance->getTemplateName().getAsTemplateDecl());
    // Only what an alias stands for tells which specialisation of a trait it went through.
    if (instance->isTypeAlias() && seen_aliases_.insert(instance).second) TraverseType(instance->getAliasedType());
  }
  return true;
}

bool Reach::VisitExpr(clang::Expr* expression) {
  if (!expression->getType().isNull()) add(expression->getType()->getAsTagDecl());
  if (auto* name = dyn_cast<clang::DeclRefExpr>(expression)) {
    add(name->getDecl());
  } else if (auto* member = dyn_cast<clang::MemberExpr>(expression)) {
    add(member->getMemberDecl());
  } else if (auto* construction = dyn_cast<clang::CXXConstructExpr>(expression)) {
    add(construction->getConstructor());
  } else if (auto* inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(expression)) {
    add(inherited->getConstructor());
  } else if (auto* allocation = dyn_cast<clang::CXXNewExpr>(expression)) {
    add(allocation->getOperatorNew());
  } else if (auto* release = dyn_cast<clang::CXXDeleteExpr>(expression)) {
    add(release->getOperatorDelete());
  } else if (auto* overloads = dyn_cast<clang::OverloadExpr>(expression);
             overloads && overloads->getName().isIdentifier()) {
    // The name must be declared even in a branch that no instantiation takes.
    for (clang::NamedDecl* candidate : overloads->decls()) {
      const clang::FunctionDecl* function = candidate->getUnderlyingDecl()->getAsFunction();
      // What a using-declaration brings in from a header costs the slice no code.
      const bool is_own_host_function =
          function && !runs_on_device(*function) && main_file_offset(context_, function->getLocation());
      if (!is_own_host_function && main_file_offset(context_, candidate->getLocation())) add(candidate);
    }
  }
  return true;
}

// The tree does not say which using-declarations a name went through, and it lacks the uses in a #pragma.
bool Reach::is_needed_by_name(Decl& declaration, const Selection::Names& used, const Selection::Names& unseen) const {
  const auto any_reached = [this](const auto& test) { return std::ranges::any_of(reached_, test); };
  if (const auto* directive = dyn_cast<clang::UsingDirectiveDecl>(&declaration)) {
    return any_reached([&](const Decl* other) {
      return directive->getNominatedNamespace()->Encloses(other->getDeclContext()) && is_named_in(*other, used);
    });
  }
  if (const auto* import = dyn_cast<clang::UsingDecl>(&declaration)) {
    return std::ranges::any_of(import->shadows(), [&](const clang::UsingShadowDecl* shadow) {
      return reached_.contains(shadow->getTargetDecl()) && (!import->getIdentifier() || is_named_in(*import, used));
    });
  }
  if (isa<clang::NamespaceAliasDecl>(declaration)) return is_named_in(declaration, used);
  if (const auto* variable = dyn_cast<clang::VarDecl>(&declaration)) {
    if (variable->getType()->isIntegralOrEnumerationType() && variable->isUsableInConstantExpressions(context_)) {
      return is_named_in(declaration, used);
    }
  }
  return !isa<clang::NamespaceDecl>(declaration) && is_named_in(declaration, unseen);
}

bool Reach::keep_by_name(std::span<const Part> parts, const Selection::Names& used, const Selection::Names& unseen) {
  bool grew = false;
  for (const Part& part : parts) {
    const auto needed = [&](Decl* declaration) { return is_needed_by_name(*declaration, used, unseen); };
    if (!kept_.contains(&part) && std::ranges::any_of(part.declarations, needed)) {
      keep_overlapping(parts_, part.range, true);
      keep(part);
      grew = true;
    }
    if (kept_.contains(&part) || isa<clang::NamespaceDecl>(part.declarations.front())) {
      grew |= keep_by_name(part.parts, used, unseen);
    }
  }
  return grew;
}

bool Reach::is_reached(const clang::TemplateArgument& argument) const {
  if (argument.getKind() == clang::TemplateArgument::Pack)
    return std::ranges::all_of(argument.pack_elements(), [this](const auto& element) { return is_reached(element); });
  if (argument.getKind() != clang::TemplateArgument::Type) return true;
  clang::TagDecl* tag = argument.getAsType().getNonReferenceType()->getAsTagDecl();
  return !tag || reached_.contains(tag);
}

// A trait in a condition, as of `enable_if`, leaves no trace in the tree of the instance that answered. So every
// instance of a reached template is taken whose arguments are reached too.
bool Reach::add_instances_of_traits() {
  const std::size_t known = reached_.size();
  for (std::size_t i = 0; i < known; i++) {
    const auto* trait = dyn_cast<clang::ClassTemplateDecl>(reached_[i]);
    if (!trait || !trait->isFirstDecl() || !main_file_offset(context_, trait->getLocation())) continue;
    for (clang::ClassTemplateSpecializationDecl* instance : trait->specializations()) {
      const auto arguments = instance->getTemplateArgs().asArray();
      if (instance->hasDefinition() && std::ranges::all_of(arguments, [this](auto& one) { return is_reached(one); }))
        add(instance);
    }
  }
  return reached_.size() > known;
}

void Reach::paint(std::span<const Part> parts, Selection& selection) const {
  for (const Part& part : parts) {
    if (!kept_.contains(&part)) {
      selection.drop(part.range, true);
      continue;
    }
    selection.keep(part.range);
    if (part.namespace_body) selection.drop(*part.namespace_body, false);
    paint(part.parts, selection);
  }
}

Selection Reach::settle() {
  for (;;) {
    while (followed_ < reached_.size()) follow(*reached_[followed_++]);
    if (add_instances_of_traits()) continue;
    Selection selection = blank_;
    paint(parts_, selection);
    selection.settle_preprocessor();
    if (!keep_by_name(parts_, selection.identifiers(), selection.skipped_identifiers())) return selection;
  }
}

}  // namespace cushrink
