#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/TypeLoc.h>
#include <llvm/Support/SaveAndRestore.h>

#include "source/clang/tree/builder.h"
#include "source/literal.h"

namespace cushrink {

using namespace clang;

namespace {

Decl* specialised_template(Decl& declaration) {
  if (auto* record = dyn_cast<ClassTemplateSpecializationDecl>(&declaration);
      record && record->isExplicitSpecialization()) {
    return record->getSpecializedTemplate();
  }
  auto* function = dyn_cast<FunctionDecl>(&declaration);
  const bool is_explicit = function && function->getTemplateSpecializationKind() == TSK_ExplicitSpecialization;
  return is_explicit ? function->getPrimaryTemplate() : nullptr;
}

// The compiler calls these where no name is written.
bool is_called_implicitly(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  return function.isMain() || (method && method->isVirtual()) ||
         (isa<CXXDestructorDecl, CXXConversionDecl>(function) && function.isReferenced());
}

}  // namespace

void Builder::add_members(DeclContext& context) {
  for (Decl* member : context.noload_decls()) {
    const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(member);
    if (instance && !instance->isExplicitSpecialization()) {
      add_other_declaration(*member, Role::none);
    } else {
      add_declaration(member, Role::none);
    }
  }
}

void Builder::add_declaration(Decl* declaration, Role role) {
  if (!declaration || declaration->isImplicit()) return;
  if (auto* wrapper = dyn_cast<TemplateDecl>(declaration); wrapper && wrapper->getTemplatedDecl()) {
    declaration = wrapper->getTemplatedDecl();
  }
  if (const auto* record = dyn_cast<CXXRecordDecl>(declaration); record && record->isLambda()) return;
  if (declaration_range(*declaration).empty()) return;
  const bool is_plain = is_written(declaration->getLocation()) && !isa<DecompositionDecl>(declaration);
  if (auto* parameter = dyn_cast<ParmVarDecl>(declaration)) {
    add_parameter(*parameter, role);
  } else if (auto* function = dyn_cast<FunctionDecl>(declaration)) {
    add_function(*function, role);
  } else if (auto* tag = dyn_cast<TagDecl>(declaration)) {
    add_tag(*tag, role);
  } else if (isa<VarDecl, FieldDecl>(declaration) && is_plain) {
    add_variable(*cast<DeclaratorDecl>(declaration), role);
  } else {
    add_other_declaration(*declaration, role);
  }
}

Range Builder::declaration_range(const Decl& declaration) const {
  Range range = expanded(declaration.getSourceRange());
  if (range.empty()) return range;
  for (const Attr* attribute : declaration.attrs()) {
    const Range written =
        attribute->isImplicit() || attribute->isInherited() ? Range{} : expanded(attribute->getRange());
    if (!written.empty() && extents_.first_token({written.end, written.end}).range.begin == range.begin) {
      range.begin = written.begin;
    }
  }
  return range;
}

void Builder::declare(Draft& draft, NamedDecl& declaration, bool is_definition) {
  Node& node = draft.node;
  node.name = declaration.getNameAsString();
  if (!node.name.empty() || node.is(Kind::template_parameter)) node.name_range = exact(declaration.getLocation());
  draft.links.declares = entity(&declaration);
  const Entity first = entity(declaration.getCanonicalDecl());
  draft.links.first_declaration = first ? first : draft.links.declares;
  draft.links.is_definition = is_definition;
  if (declaration.isReferenced()) drafts_.used.push_back(draft.links.declares);
  if (!node.name.empty() && !is_written(declaration.getLocation())) {
    node.kind = Kind::other_declaration;
    node.flags.has_hidden_uses = declaration.isReferenced();
  }
  draft.links.refers = entity(specialised_template(declaration));
  node.flags.is_specialisation = draft.links.refers != 0;
  add_attributes(declaration);
}

void Builder::queue_instantiations(Decl& declaration) {
  const auto queue = [&](auto* wrapper) {
    if (!wrapper || !wrapper->isCanonicalDecl()) return;
    for (auto* instance : wrapper->specializations()) {
      if (isTemplateInstantiation(instance->getTemplateSpecializationKind())) instantiations_.push_back(instance);
      if (instance->isReferenced()) drafts_.used.push_back(entity(wrapper));
    }
  };
  if (auto* function = dyn_cast<FunctionDecl>(&declaration)) queue(function->getDescribedFunctionTemplate());
  if (auto* record = dyn_cast<CXXRecordDecl>(&declaration)) queue(record->getDescribedClassTemplate());
}

void Builder::add_function(FunctionDecl& function, Role role) {
  const bool has_body = function.doesThisDeclarationHaveABody() && !function.isDefaulted();
  const Range range = declaration_range(function);
  Open open(*this, Kind::function, role, has_body ? range : extents_.through_semicolon(range));
  add_template_parameters(open.node, function);
  declare(open.draft, function, has_body);
  open.node.name_range = exact(function.getNameInfo().getSourceRange());
  open.node.type_range = extents_.with_qualifiers(exact(function.getReturnTypeSourceRange()));
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  Flags& flags = open.node.flags;
  flags.is_kernel = function.hasAttr<CUDAGlobalAttr>();
  flags.is_method = method && method->isInstance();
  flags.is_virtual = method && method->isVirtual();
  flags.is_special = isa<CXXConstructorDecl, CXXDestructorDecl, CXXConversionDecl>(function);
  flags.is_constexpr = function.isConstexpr();
  flags.has_hidden_uses |= is_called_implicitly(function);
  inherited_.on_device = flags.is_kernel || function.hasAttr<CUDADeviceAttr>();
  inherited_.on_host = !inherited_.on_device || function.hasAttr<CUDAHostAttr>();
  TraverseNestedNameSpecifierLoc(function.getQualifierLoc());
  if (const auto* arguments = function.getTemplateSpecializationArgsAsWritten()) {
    add_template_arguments(arguments->arguments());
  }
  add_signature_and_body(open.draft, function);
}

void Builder::add_signature_and_body(Draft& draft, FunctionDecl& function) {
  set_type(draft, function.getReturnType());
  draft.node.flags.is_variadic = function.isVariadic();
  inherited_.needs_constant = inherited_.unevaluated = false;
  if (const FunctionTypeLoc type = function.getFunctionTypeLoc()) {
    draft.node.list_range = exact(type.getParensRange());
    TraverseTypeLoc(type.getReturnLoc());
  }
  for (ParmVarDecl* parameter : function.parameters()) add_declaration(parameter, Role::parameter);
  queue_instantiations(function);
  if (!function.doesThisDeclarationHaveABody() || function.isDefaulted()) return;
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    for (const CXXCtorInitializer* initialiser : constructor->inits()) add_member_initialiser(*initialiser);
  }
  const llvm::SaveAndRestore outer(function_, &draft.node);
  add_statement(function.getBody(), Role::body);
}

void Builder::add_member_initialiser(const CXXCtorInitializer& initialiser) {
  Usage usage = Usage::read;
  if (!initialiser.isWritten()) {
    without_implicit(initialiser.getInit(), usage);
    return;
  }
  Open open(*this, Kind::member_initialiser, Role::member_initialiser, exact(initialiser.getSourceRange()));
  open.node.name_range = exact(initialiser.getSourceLocation());
  open.node.name = extents_.text(open.node.name_range);
  open.node.list_range = extents_.last_list(open.node.range);
  const FieldDecl* field = initialiser.getAnyMember();
  const TypeSourceInfo* base = initialiser.getTypeSourceInfo();
  open.draft.links.refers = field ? entity(field) : entity(base->getType()->getAsRecordDecl());
  add_type(base);
  Expr* value = initialiser.getInit()->IgnoreImplicit();
  if (const auto* construct = dyn_cast<CXXConstructExpr>(value)) {
    drafts_.used_unseen.push_back(entity(construct->getConstructor()));
  }
  if (const auto arguments = listed_arguments(*value); arguments && !isa<CXXTemporaryObjectExpr>(value)) {
    add_arguments(*arguments);
  } else {
    add_expression(initialiser.getInit(), Role::argument,
                   field && field->getType()->isReferenceType() ? Usage::bound : usage);
  }
}

void Builder::add_parameter(ParmVarDecl& parameter, Role role) {
  Open open(*this, Kind::parameter, role, extents_.with_qualifiers(exact(parameter.getSourceRange())));
  declare(open.draft, parameter, true);
  set_type(open.draft, parameter.getType());
  open.node.type_range = specifier_range(parameter.getTypeSourceInfo());
  open.node.flags.is_variadic = parameter.isParameterPack();
  add_type(parameter.getTypeSourceInfo());
  if (!parameter.hasInheritedDefaultArg() && !parameter.hasUninstantiatedDefaultArg() &&
      !parameter.hasUnparsedDefaultArg()) {
    add_expression(parameter.getInit(), Role::initialiser);
  }
}

void Builder::add_variable(DeclaratorDecl& variable, Role role) {
  auto* object = dyn_cast<VarDecl>(&variable);
  auto* field = dyn_cast<FieldDecl>(&variable);
  const bool is_loop_variable = object && object->isCXXForRangeDecl();
  Range range = declaration_range(variable);
  if (is_loop_variable) range.end = exact(variable.getLocation()).end;
  Expr* initialiser = field ? field->getInClassInitializer() : is_loop_variable ? nullptr : object->getInit();
  if (object && object->getInitStyle() == VarDecl::CallInit && initialiser &&
      !listed_arguments(*initialiser->IgnoreImplicit())) {
    range = extents_.with_next(range, ")");
  }
  Open declaration(*this, Kind::declaration, role, extents_.through_semicolon(range));
  add_template_parameters(declaration.node, variable);
  inherited_.on_device |= variable.hasAttr<CUDADeviceAttr>() || variable.hasAttr<CUDASharedAttr>() ||
                          (variable.hasAttr<CUDAConstantAttr>() && !variable.getAttr<CUDAConstantAttr>()->isImplicit());
  declaration.node.type_range = specifier_range(variable.getTypeSourceInfo());

  const NestedNameSpecifierLoc qualifier = variable.getQualifierLoc();
  range.begin = extents_.declarator_begin(expanded(qualifier ? qualifier.getBeginLoc() : variable.getLocation()).begin);
  Open open(*this, field ? Kind::field : Kind::variable, Role::none, range);
  declare(open.draft, variable, !object || object->isThisDeclarationADefinition() == VarDecl::Definition);
  set_type(open.draft, variable.getType());
  open.node.type_range = declaration.node.type_range;
  Flags& flags = open.node.flags;
  flags.is_shared = variable.hasAttr<CUDASharedAttr>();
  flags.is_static = object && (object->hasGlobalStorage() || flags.is_shared);
  flags.is_constexpr = object && object->isConstexpr();
  add_type(variable.getTypeSourceInfo());
  TraverseNestedNameSpecifierLoc(qualifier);
  if (field) add_constant(field->getBitWidth(), Role::extent);
  inherited_.needs_constant |= flags.is_constexpr || flags.is_static;
  add_expression(initialiser, Role::initialiser, open.node.type.is_reference ? Usage::bound : Usage::read);
}

void Builder::add_tag(TagDecl& tag, Role role) {
  if (tag.isEmbeddedInDeclarator() && !tag.isThisDeclarationADefinition()) return;
  const Range range = declaration_range(tag);
  Open open(*this, tag.isEnum() ? Kind::enumeration : Kind::record, role,
            tag.isEmbeddedInDeclarator() ? range : extents_.with_next(range, ";"));
  add_template_parameters(open.node, tag);
  declare(open.draft, tag, tag.isThisDeclarationADefinition());
  set_type(open.draft, context_.getCanonicalTagType(&tag));
  open.node.flags.is_union = tag.isUnion();
  open.node.list_range = exact(tag.getBraceRange());
  TraverseNestedNameSpecifierLoc(tag.getQualifierLoc());
  queue_instantiations(tag);
  if (const auto* special = dyn_cast<ClassTemplateSpecializationDecl>(&tag);
      special && special->getTemplateArgsAsWritten()) {
    add_template_arguments(special->getTemplateArgsAsWritten()->arguments());
  }
  if (const auto* enumeration = dyn_cast<EnumDecl>(&tag)) add_type(enumeration->getIntegerTypeSourceInfo());
  if (!tag.isThisDeclarationADefinition()) return;
  if (const auto* record = dyn_cast<CXXRecordDecl>(&tag)) {
    for (const CXXBaseSpecifier& specifier : record->bases()) {
      Open base(*this, Kind::base, Role::base, exact(specifier.getSourceRange()));
      set_type(base.draft, specifier.getType());
      base.draft.links.refers = base.draft.links.record;
      base.node.name_range = base.node.type_range = specifier_range(specifier.getTypeSourceInfo());
      add_type(specifier.getTypeSourceInfo());
    }
  }
  add_members(tag);
}

void Builder::add_other_declaration(Decl& declaration, Role role) {
  const Range range = declaration_range(declaration);
  if (range.empty()) return;
  Open open(*this, Kind::other_declaration, role, range);
  Node& node = open.node;
  if (auto* space = dyn_cast<NamespaceDecl>(&declaration)) {
    node.kind = Kind::name_space;
    declare(open.draft, *space, false);
    node.list_range = space->isNested() ? Range{} : extents_.last_list(range);
    add_members(*space);
  } else if (auto* linkage = dyn_cast<LinkageSpecDecl>(&declaration)) {
    node.kind = Kind::name_space;
    if (linkage->hasBraces()) node.list_range = extents_.last_list(range);
    const std::size_t first = drafts_.all.size();
    add_members(*linkage);
    if (first < drafts_.all.size()) node.range.end = std::max(range.end, drafts_.all[first].node.range.end);
  } else if (auto* enumerator = dyn_cast<EnumConstantDecl>(&declaration)) {
    node.kind = Kind::enumerator;
    declare(open.draft, *enumerator, true);
    set_type(open.draft, enumerator->getType());
    if (node.type.size > 0)
      node.value = integer_literal(node.type, enumerator->getInitVal().extOrTrunc(64).getExtValue());
    add_constant(enumerator->getInitExpr(), Role::initialiser);
  } else if (auto* alias = dyn_cast<TypedefNameDecl>(&declaration)) {
    node.kind = Kind::alias;
    node.range = extents_.through_semicolon(range);
    add_template_parameters(node, *alias);
    declare(open.draft, *alias, true);
    set_type(open.draft, alias->getUnderlyingType());
    node.type_range = extents_.aliased_type(node.range, node.name_range);
    add_type(alias->getTypeSourceInfo());
  } else if (isa<AccessSpecDecl>(declaration)) {
    node.kind = Kind::access;
  } else {
    node.range = extents_.with_next(range, ";");
    add_unclassified_parts(declaration);
  }
}

void Builder::add_unclassified_parts(Decl& declaration) {
  if (auto* assertion = dyn_cast<StaticAssertDecl>(&declaration)) {
    add_constant(assertion->getAssertExpr(), Role::operand);
  } else if (auto* befriended = dyn_cast<FriendDecl>(&declaration)) {
    add_type(befriended->getFriendType());
    add_declaration(befriended->getFriendDecl(), Role::none);
  } else if (auto* directive = dyn_cast<UsingDirectiveDecl>(&declaration)) {
    add_type_name(directive->getIdentLocation(), directive->getIdentLocation(),
                  directive->getNominatedNamespaceAsWritten());
  } else if (auto* introduction = dyn_cast<UsingDecl>(&declaration)) {
    TraverseNestedNameSpecifierLoc(introduction->getQualifierLoc());
    for (const UsingShadowDecl* shadow : introduction->shadows()) drafts_.used_unseen.push_back(entity(shadow));
  } else if (auto* variable = dyn_cast<VarDecl>(&declaration)) {
    add_type(variable->getTypeSourceInfo());
    add_expression(variable->getInit(), Role::initialiser, Usage::bound);
  }
}

}  // namespace cushrink
