#include <clang/AST/Attr.h>
#include <clang/AST/TypeLoc.h>
#include <llvm/Support/SaveAndRestore.h>

#include "source/clang/tree/builder.h"

namespace cushrink {

using namespace clang;

namespace {

// Those that the declaration itself is written with.
TemplateParameterList* parameters_of(Decl& declaration) {
  if (const TemplateParameterList* own = declaration.getDescribedTemplateParams()) {
    return const_cast<TemplateParameterList*>(own);
  }
  if (auto* value = dyn_cast<DeclaratorDecl>(&declaration); value && value->getNumTemplateParameterLists() > 0) {
    return value->getTemplateParameterList(0);
  }
  auto* tag = dyn_cast<TagDecl>(&declaration);
  return tag && tag->getNumTemplateParameterLists() > 0 ? tag->getTemplateParameterList(0) : nullptr;
}

}  // namespace

bool Builder::TraverseStmt(Stmt* statement) {
  const Kind around = drafts_.all[parent_].node.kind;
  const llvm::SaveAndRestore outer(inherited_);
  inherited_.unevaluated |= around != Kind::attribute && around != Kind::template_argument;
  add_constant(dyn_cast_or_null<Expr>(statement), around == Kind::attribute           ? Role::argument
                                                  : around == Kind::template_argument ? Role::operand
                                                                                      : Role::none);
  return true;
}

bool Builder::TraverseDecl(Decl* declaration) {
  add_declaration(declaration, Role::none);
  return true;
}

bool Builder::TraverseNestedNameSpecifierLoc(NestedNameSpecifierLoc qualifier) {
  if (qualifier && qualifier.getNestedNameSpecifier().getKind() == NestedNameSpecifier::Kind::Namespace) {
    const SourceLocation name = qualifier.getLocalBeginLoc();
    add_type_name({qualifier.getBeginLoc(), name}, name, qualifier.getAsNamespaceAndPrefix().Namespace);
  }
  return DynamicRecursiveASTVisitor::TraverseNestedNameSpecifierLoc(qualifier);
}

bool Builder::TraverseTemplateArgumentLoc(const TemplateArgumentLoc& argument) {
  const TemplateArgument& value = argument.getArgument();
  Range range = exact(argument.getSourceRange());
  if (value.getKind() == TemplateArgument::Type) range = extents_.with_qualifiers(range);
  Open open(*this, Kind::template_argument, Role::template_argument, range);
  if (value.getKind() == TemplateArgument::Type) set_type(open.draft, value.getAsType());
  if (value.getKind() == TemplateArgument::Template) {
    add_type_name(argument.getSourceRange(), argument.getTemplateNameLoc(), value.getAsTemplate().getAsTemplateDecl());
  }
  return DynamicRecursiveASTVisitor::TraverseTemplateArgumentLoc(argument);
}

bool Builder::VisitTypeLoc(TypeLoc type) {
  const SourceRange range = type.getSourceRange();
  if (const auto array = type.getAs<ArrayTypeLoc>()) {
    add_constant(array.getSizeExpr(), Role::extent);
  } else if (const auto tag = type.getAs<TagTypeLoc>(); tag && !tag.isDefinition()) {
    add_type_name(range, tag.getNameLoc(), tag.getDecl());
  } else if (const auto alias = type.getAs<TypedefTypeLoc>()) {
    add_type_name(range, alias.getNameLoc(), alias.getDecl());
  } else if (const auto used = type.getAs<UsingTypeLoc>()) {
    add_type_name(range, used.getNameLoc(), used.getDecl());
  } else if (const auto parameter = type.getAs<TemplateTypeParmTypeLoc>()) {
    add_type_name(range, parameter.getNameLoc(), parameter.getDecl());
  } else if (const auto dependent = type.getAs<DependentNameTypeLoc>()) {
    add_type_name(range, dependent.getNameLoc(), nullptr);
  } else if (const auto instance = type.getAs<TemplateSpecializationTypeLoc>()) {
    add_type_name(range, instance.getTemplateNameLoc(), instance.getTypePtr()->getTemplateName().getAsTemplateDecl(),
                  {instance.getLAngleLoc(), instance.getRAngleLoc()});
  } else if (const auto deduced = type.getAs<DeducedTemplateSpecializationTypeLoc>()) {
    add_type_name(range, deduced.getTemplateNameLoc(), deduced.getTypePtr()->getTemplateName().getAsTemplateDecl());
  }
  return true;
}

void Builder::add_template_arguments(ArrayRef<TemplateArgumentLoc> arguments) {
  for (const TemplateArgumentLoc& argument : arguments) TraverseTemplateArgumentLoc(argument);
}

void Builder::add_type(const TypeSourceInfo* type) {
  if (type) TraverseTypeLoc(type->getTypeLoc());
}

void Builder::add_type_name(SourceRange range, SourceLocation name, const Decl* target, SourceRange arguments) {
  Open open(*this, Kind::type_name, Role::none, is_written(name) ? exact(range) : Range{});
  open.draft.links.refers = entity(target);
  open.node.name_range = exact(name);
  open.node.name = extents_.text(open.node.name_range);
  open.node.template_range = exact(arguments);
  if (const auto* shadow = dyn_cast_or_null<UsingShadowDecl>(target)) target = shadow->getTargetDecl();
  if (const auto* type = dyn_cast_or_null<TypeDecl>(target)) set_type(open.draft, context_.getTypeDeclType(type));
}

Range Builder::specifier_range(const TypeSourceInfo* type) const {
  if (!type) return {};
  TypeLoc specifier = type->getTypeLoc();
  while (const TypeLoc inner = specifier.getNextTypeLoc()) specifier = inner;
  return exact(specifier.getSourceRange());
}

void Builder::add_attributes(const Decl& declaration) {
  for (Attr* attribute : declaration.attrs()) {
    if (attribute->isImplicit() || attribute->isInherited()) continue;
    Open open(*this, Kind::attribute, Role::none, expanded(attribute->getRange()));
    open.node.name_range = extents_.first_token(open.node.range).range;
    open.node.name = extents_.text(open.node.name_range);
    TraverseAttr(attribute);
  }
}

void Builder::add_template_parameters(Node& owner, Decl& declaration) {
  TemplateParameterList* parameters = parameters_of(declaration);
  if (!parameters || parameters->getTemplateLoc().isInvalid()) return;
  owner.template_range = exact({parameters->getTemplateLoc(), parameters->getRAngleLoc()});
  if (!owner.template_range.empty()) owner.range.begin = std::min(owner.range.begin, owner.template_range.begin);
  inherited_.in_template |= !parameters->empty();
  for (NamedDecl* parameter : *parameters) {
    if (parameter->isImplicit()) continue;
    Open open(*this, Kind::template_parameter, Role::template_parameter, exact(parameter->getSourceRange()));
    declare(open.draft, *parameter, true);
    open.node.flags.is_variadic = parameter->isParameterPack();
    const TemplateArgumentLoc* fallback = nullptr;
    if (const auto* value = dyn_cast<NonTypeTemplateParmDecl>(parameter)) {
      set_type(open.draft, value->getType());
      open.node.type_range = specifier_range(value->getTypeSourceInfo());
      add_type(value->getTypeSourceInfo());
      if (value->hasDefaultArgument() && !value->defaultArgumentWasInherited()) fallback = &value->getDefaultArgument();
    } else if (const auto* type = dyn_cast<TemplateTypeParmDecl>(parameter)) {
      if (type->hasDefaultArgument() && !type->defaultArgumentWasInherited()) fallback = &type->getDefaultArgument();
    }
    if (!fallback) continue;
    const std::size_t index = drafts_.all.size();
    TraverseTemplateArgumentLoc(*fallback);
    drafts_.all[index].node.role = Role::initialiser;
  }
}

void Builder::add_template_arguments_taken(Decl& instance) {
  const Decl* pattern = nullptr;
  ArrayRef<TemplateArgument> arguments;
  if (const auto* function = dyn_cast<FunctionDecl>(&instance)) {
    pattern = function->getTemplateInstantiationPattern();
    arguments = function->getTemplateSpecializationArgs()->asArray();
  } else if (const auto* record = dyn_cast<ClassTemplateSpecializationDecl>(&instance)) {
    pattern = record->getTemplateInstantiationPattern();
    arguments = record->getTemplateInstantiationArgs().asArray();
  }
  const TemplateParameterList* parameters = pattern ? pattern->getDescribedTemplateParams() : nullptr;
  if (!parameters || parameters->size() != arguments.size()) return;
  for (const auto [parameter, argument] : llvm::zip(parameters->asArray(), arguments)) {
    Open open(*this, Kind::template_parameter, Role::template_parameter, exact(parameter->getSourceRange()));
    open.node.name_range = exact(parameter->getLocation());
    std::string& text = open.node.arguments.emplace_back();
    llvm::raw_string_ostream stream(text);
    argument.print(printing_, stream, /*IncludeType=*/true);
    if (argument.getKind() == TemplateArgument::Pack) text = text.substr(1, text.size() - 2);
  }
}

}  // namespace cushrink
