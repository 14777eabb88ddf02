#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

#include "source/clang/tree/builder.h"

namespace cushrink {

using namespace clang;

namespace {

bool is_literal(const Expr& expression) {
  return isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, StringLiteral, CXXBoolLiteralExpr,
             CXXNullPtrLiteralExpr>(expression);
}

// A library's function of numbers alone, such as min or sqrtf.
bool is_pure(const FunctionDecl* function) {
  if (!function) return false;
  if (function->hasAttr<ConstAttr>() || function->hasAttr<PureAttr>()) return true;
  const auto is_number = [](const ParmVarDecl* parameter) {
    const QualType type = parameter->getType();
    return type->isArithmeticType() || (type->isReferenceType() && type->getPointeeType().isConstQualified());
  };
  const bool is_library = function->getASTContext().getSourceManager().isInSystemHeader(function->getLocation());
  const std::string name = function->getNameAsString();
  return is_library && (function->hasAttr<CUDADeviceAttr>() || function->isConstexpr()) &&
         !isa<CXXMethodDecl>(function) && !function->param_empty() && !function->getReturnType()->isVoidType() &&
         llvm::all_of(function->parameters(), is_number) && name.find("sync") == std::string::npos &&
         name.find("alloc") == std::string::npos;
}

Usage usage_as_argument(const Expr& argument) {
  if (argument.isTypeDependent()) return Usage::other;
  return argument.getType().isConstQualified() && !argument.getType()->isArrayType() ? Usage::read : Usage::bound;
}

}  // namespace

std::optional<ArrayRef<Expr*>> Builder::listed_arguments(Expr& expression) {
  if (auto* construct = dyn_cast<CXXConstructExpr>(&expression);
      construct && construct->getParenOrBraceRange().isValid()) {
    return ArrayRef(construct->getArgs(), construct->getNumArgs());
  }
  if (auto* list = dyn_cast<InitListExpr>(&expression)) {
    return (list->getSyntacticForm() ? list->getSyntacticForm() : list)->inits();
  }
  if (auto* list = dyn_cast<ParenListExpr>(&expression)) return list->exprs();
  if (auto* list = dyn_cast<CXXParenListInitExpr>(&expression)) return list->getUserSpecifiedInitExprs();
  return {};
}

Expr* Builder::without_implicit(Expr* expression, Usage& usage) {
  while (expression) {
    auto* construct = dyn_cast<CXXConstructExpr>(expression);
    auto* conversion = dyn_cast<ImplicitCastExpr>(expression);
    auto* member = dyn_cast<MemberExpr>(expression);
    if (conversion) {
      if (conversion->getCastKind() == CK_LValueToRValue && usage != Usage::discarded) usage = Usage::read;
      if (conversion->getCastKind() == CK_ArrayToPointerDecay && usage != Usage::other) usage = Usage::bound;
      expression = conversion->getSubExpr();
      auto* call = dyn_cast<CXXMemberCallExpr>(expression->IgnoreImplicit());
      if (call && conversion->getCastKind() == CK_UserDefinedConversion) expression = call->getImplicitObjectArgument();
    } else if (construct && !listed_arguments(*construct)) {
      drafts_.used_unseen.push_back(entity(construct->getConstructor()));
      expression = construct->getNumArgs() > 0 ? construct->getArg(0) : nullptr;
      if (expression) usage = usage_as_argument(*expression);
    } else if (auto* property = dyn_cast<PseudoObjectExpr>(expression)) {
      return property;
    } else if (auto* opaque = dyn_cast<OpaqueValueExpr>(expression)) {
      expression = opaque->getSourceExpr();
    } else if (auto* list = dyn_cast<CXXStdInitializerListExpr>(expression)) {
      expression = list->getSubExpr();
    } else if (member && !member->getMemberDecl()->getDeclName()) {
      expression = member->getBase();
    } else if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr, ImplicitValueInitExpr>(expression) ||
               expression->isImplicitCXXThis()) {
      return nullptr;
    } else if (isa<FullExpr, MaterializeTemporaryExpr, CXXBindTemporaryExpr>(expression)) {
      expression = cast<Expr>(*expression->child_begin());
    } else {
      break;
    }
  }
  return expression;
}

void Builder::add_constant(Expr* expression, Role role) {
  const llvm::SaveAndRestore outer(inherited_);
  inherited_.needs_constant = true;
  add_expression(expression, role);
}

void Builder::add_expression(Expr* written, Role role, Usage usage) {
  Expr* expression = without_implicit(written, usage);
  if (!expression) return;
  const auto* construct = dyn_cast<CXXConstructExpr>(expression);
  const bool lacks_type_name = construct && !isa<CXXTemporaryObjectExpr>(construct);
  Open open(*this, Kind::other_expression, role,
            exact(lacks_type_name ? construct->getParenOrBraceRange() : expression->getSourceRange()));
  Node& node = open.node;
  set_type(open.draft, expression->getType());
  node.flags.is_lvalue = expression->isLValue();
  const bool is_selected_from = role == Role::object || role == Role::callee;
  node.usage = expression->isPRValue() && usage != Usage::discarded && !is_selected_from ? Usage::read : usage;
  const SourceLocation own_token = expression->getExprLoc();
  node.flags.in_macro = own_token.isMacroID() && is_written(own_token);

  const std::size_t unknown_before = unknown_values_;
  add_parts(open.draft, *expression);
  node.flags.has_effects |= node.type.is_volatile && node.usage == Usage::read && node.flags.is_lvalue;
  // Asking about each part of a long expression would take quadratic time.
  if (unknown_values_ == unknown_before || node.is(Kind::size_of)) {
    node.value = value_of(*expression, node.type);
    unknown_values_ = unknown_before + (node.value.empty() && node.type.is_arithmetic());
  }

  if (is_written(own_token)) return;
  const Node& parent = drafts_.all[open.draft.links.parent].node;
  if (parent.is_expression() && parent.range == node.range) node.range = {};
  node.kind = Kind::macro;
  node.name_range = extents_.first_token(node.range).range;
  node.name = extents_.text(node.name_range);
  node.type_range = node.list_range = node.template_range = {};
  drafts_.used_unseen.push_back(std::exchange(open.draft.links.refers, 0));
}

void Builder::add_parts(Draft& draft, Expr& expression) {
  Node& node = draft.node;
  if (add_name_parts(draft, expression) || add_operator_parts(draft, expression) ||
      add_construct_parts(draft, expression))
    return;
  if (is_literal(expression)) {
    node.kind = Kind::literal;
  } else if (isa<CXXThisExpr>(expression)) {
    node.kind = Kind::this_pointer;
  } else if (auto* overloaded = dyn_cast<CXXOperatorCallExpr>(&expression)) {
    add_overloaded_parts(draft, *overloaded);
  } else if (auto* call = dyn_cast<CallExpr>(&expression); call && !isa<UserDefinedLiteral>(call)) {
    add_call_parts(draft, *call);
  } else if (auto* conversion = dyn_cast<ExplicitCastExpr>(&expression)) {
    node.kind = Kind::cast;
    node.type_range =
        extents_.with_qualifiers(exact(conversion->getTypeInfoAsWritten()->getTypeLoc().getSourceRange()));
    add_type(conversion->getTypeInfoAsWritten());
    const bool discards = conversion->getCastKind() == CK_ToVoid;
    add_expression(conversion->getSubExpr(), Role::operand,
                   discards                  ? Usage::discarded
                   : conversion->isGLValue() ? Usage::bound
                                             : Usage::read);
  } else if (auto* lambda = dyn_cast<LambdaExpr>(&expression)) {
    add_lambda_parts(draft, *lambda);
  } else if (auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(&expression)) {
    node.kind = Kind::size_of;
    inherited_.unevaluated = true;
    if (!size->isArgumentType()) return add_expression(size->getArgumentExpr(), Role::operand, Usage::other);
    node.type_range = exact(size->getArgumentTypeInfo()->getTypeLoc().getSourceRange());
    add_type(size->getArgumentTypeInfo());
  } else {
    node.flags.has_effects =
        isa<CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, RecoveryExpr, AtomicExpr, VAArgExpr>(expression);
    if (auto* allocation = dyn_cast<CXXNewExpr>(&expression)) add_type(allocation->getAllocatedTypeSourceInfo());
    for (Stmt* child : expression.children()) {
      if (auto* part = dyn_cast_or_null<Expr>(child)) {
        add_expression(part, Role::none, Usage::bound);
      } else {
        add_statement(child, Role::none);
      }
    }
  }
}

void Builder::add_name(Draft& draft, auto& expression, const DeclarationNameInfo& name, const Decl* target) {
  draft.node.name = name.getAsString();
  draft.node.name_range = exact(name.getSourceRange());
  draft.node.template_range = exact({expression.getLAngleLoc(), expression.getRAngleLoc()});
  draft.links.refers = entity(target);
  TraverseNestedNameSpecifierLoc(expression.getQualifierLoc());
  add_template_arguments(expression.template_arguments());
}

bool Builder::add_name_parts(Draft& draft, Expr& expression) {
  Node& node = draft.node;
  const auto add_object = [&](Expr* object, bool is_arrow) {
    node.kind = Kind::member;
    node.flags.is_arrow = is_arrow;
    add_expression(object, Role::object, Usage::other);
  };
  node.kind = Kind::reference;
  auto* property = dyn_cast<PseudoObjectExpr>(&expression);
  if (auto* name = dyn_cast<DeclRefExpr>(&expression)) {
    add_name(draft, *name, name->getNameInfo(), name->getDecl());
  } else if (auto* overloads = dyn_cast<OverloadExpr>(&expression)) {
    add_name(draft, *overloads, overloads->getNameInfo(),
             overloads->getNumDecls() == 1 ? *overloads->decls_begin() : nullptr);
    if (auto* member = dyn_cast<UnresolvedMemberExpr>(overloads)) {
      add_object(member->isImplicitAccess() ? nullptr : member->getBase(), member->isArrow());
    }
  } else if (auto* dependent = dyn_cast<DependentScopeDeclRefExpr>(&expression)) {
    add_name(draft, *dependent, dependent->getNameInfo(), nullptr);
  } else if (auto* member = dyn_cast<MemberExpr>(&expression)) {
    add_name(draft, *member, member->getMemberNameInfo(), member->getMemberDecl());
    add_object(member->getBase(), member->isArrow());
  } else if (auto* unknown = dyn_cast<CXXDependentScopeMemberExpr>(&expression)) {
    add_name(draft, *unknown, unknown->getMemberNameInfo(), nullptr);
    add_object(unknown->isImplicitAccess() ? nullptr : unknown->getBase(), unknown->isArrow());
  } else if (auto* index = dyn_cast<MSPropertyRefExpr>(property ? property->getSyntacticForm() : &expression)) {
    node.name = index->getPropertyDecl()->getName();
    node.name_range = exact(index->getMemberLoc());
    set_type(draft, index->getPropertyDecl()->getType());
    node.flags.is_lvalue = false;
    if (node.usage != Usage::discarded) node.usage = Usage::read;
    add_object(index->getBaseExpr(), false);
  } else if (!isa<SubstNonTypeTemplateParmExpr>(expression)) {
    node.kind = Kind::other_expression;
    return false;
  }
  return true;
}

bool Builder::add_operator_parts(Draft& draft, Expr& expression) {
  Node& node = draft.node;
  // What an lvalue result is used for is what the operand that it comes from is used for.
  const Usage passed_on = node.usage;
  if (auto* parentheses = dyn_cast<ParenExpr>(&expression)) {
    node.kind = Kind::parentheses;
    add_expression(parentheses->getSubExpr(), Role::operand, passed_on);
  } else if (auto* unary = dyn_cast<UnaryOperator>(&expression)) {
    node.kind = Kind::unary;
    node.name = UnaryOperator::getOpcodeStr(unary->getOpcode());
    node.name_range = exact(unary->getOperatorLoc());
    node.flags.is_postfix = unary->isPostfix();
    node.flags.has_effects = unary->isIncrementDecrementOp();
    add_expression(unary->getSubExpr(), Role::operand,
                   node.flags.has_effects ? Usage::updated
                   : node.name == "&"     ? Usage::bound
                                          : Usage::read);
  } else if (auto* binary = dyn_cast<BinaryOperator>(&expression)) {
    node.kind = binary->isAssignmentOp() ? Kind::assignment : Kind::binary;
    node.name = binary->getOpcodeStr();
    node.name_range = exact(binary->getOperatorLoc());
    node.flags.has_effects = binary->isAssignmentOp();
    const Usage written = node.name == "=" ? Usage::assigned : Usage::updated;
    add_expression(binary->getLHS(), Role::left,
                   binary->isAssignmentOp() ? written
                   : binary->isCommaOp()    ? Usage::discarded
                                            : Usage::read);
    add_expression(binary->getRHS(), Role::right, binary->isCommaOp() ? passed_on : Usage::read);
  } else if (auto* choice = dyn_cast<ConditionalOperator>(&expression)) {
    node.kind = Kind::conditional;
    add_expression(choice->getCond(), Role::condition);
    add_expression(choice->getLHS(), Role::left, passed_on);
    add_expression(choice->getRHS(), Role::right, passed_on);
  } else if (auto* subscript = dyn_cast<ArraySubscriptExpr>(&expression)) {
    node.kind = Kind::subscript;
    add_expression(subscript->getLHS(), Role::left, Usage::other);
    add_expression(subscript->getRHS(), Role::right);
  } else {
    return false;
  }
  return true;
}

bool Builder::add_construct_parts(Draft& draft, Expr& expression) {
  Node& node = draft.node;
  Expr* list = &expression;
  const TypeSourceInfo* type = nullptr;
  std::optional<ArrayRef<Expr*>> arguments;
  if (auto* conversion = dyn_cast<CXXFunctionalCastExpr>(&expression)) {
    type = conversion->getTypeInfoAsWritten();
    list = conversion->getSubExpr()->IgnoreImplicit();
    if (!conversion->isListInitialization() &&
        (isa<CXXTemporaryObjectExpr>(list) || !conversion->getType()->isRecordType()))
      return false;
  } else if (auto* temporary = dyn_cast<CXXTemporaryObjectExpr>(&expression)) {
    type = temporary->getTypeSourceInfo();
  } else if (auto* zero = dyn_cast<CXXScalarValueInitExpr>(&expression)) {
    type = zero->getTypeSourceInfo();
    arguments.emplace();
  } else if (auto* unknown = dyn_cast<CXXUnresolvedConstructExpr>(&expression)) {
    type = unknown->getTypeSourceInfo();
    arguments = unknown->isListInitialization() ? listed_arguments(*unknown->getArg(0))
                                                : ArrayRef(unknown->arg_begin(), unknown->arg_end());
  }
  if (!arguments) arguments = listed_arguments(*list);
  if (!arguments) return false;

  node.kind = isa<InitListExpr>(expression) ? Kind::braces : Kind::construct;
  node.list_range = extents_.last_list(node.range);
  if (type) node.type_range = exact(type->getTypeLoc().getSourceRange());
  add_type(type);
  if (const auto* construct = dyn_cast<CXXConstructExpr>(list)) {
    draft.links.refers = entity(construct->getConstructor());
    node.flags.has_effects = !construct->getConstructor()->isTrivial() && !construct->getConstructor()->isConstexpr();
  }
  if (!isa<InitListExpr>(list)) {
    add_arguments(*arguments);
  } else {
    for (Expr* element : *arguments)
      add_expression(element, Role::argument, element->getType()->isArrayType() ? Usage::bound : Usage::read);
  }
  return true;
}

void Builder::add_arguments(ArrayRef<Expr*> arguments, Role role) {
  for (Expr* argument : arguments) add_expression(argument, role, usage_as_argument(*argument));
}

void Builder::add_call_parts(Draft& draft, CallExpr& call) {
  Node& node = draft.node;
  node.kind = Kind::call;
  node.list_range = extents_.last_list(node.range);
  node.flags.has_effects = !is_pure(call.getDirectCallee());
  add_expression(call.getCallee(), Role::callee, Usage::other);
  if (auto* launch = dyn_cast<CUDAKernelCallExpr>(&call); launch && launch->getConfig()) {
    CallExpr& configuration = *launch->getConfig();
    node.kind = Kind::launch;
    node.template_range = extents_.between(exact(call.getCallee()->getSourceRange()), node.list_range);
    add_arguments({configuration.getArgs(), configuration.getNumArgs()}, Role::configuration);
  }
  add_arguments({call.getArgs(), call.getNumArgs()});
}

void Builder::add_overloaded_parts(Draft& draft, CXXOperatorCallExpr& call) {
  Node& node = draft.node;
  const OverloadedOperatorKind kind = call.getOperator();
  const bool steps = kind == OO_PlusPlus || kind == OO_MinusMinus;
  const ArrayRef<Expr*> operands(call.getArgs(), call.getNumArgs());
  draft.links.refers = entity(call.getDirectCallee());
  node.name = getOperatorSpelling(kind);
  node.flags.is_overloaded = node.flags.has_effects = true;
  if (kind == OO_Call) {
    node.kind = Kind::call;
    node.list_range = extents_.last_list(node.range);
    add_expression(operands[0], Role::callee, Usage::other);
    add_arguments(operands.drop_front());
  } else if (kind == OO_Arrow) {
    node.range = exact(operands[0]->getSourceRange());
    add_expression(operands[0], Role::operand, Usage::bound);
  } else if (operands.size() == 1 || steps) {
    node.kind = Kind::unary;
    node.name_range = exact(call.getOperatorLoc());
    node.flags.is_postfix = operands.size() == 2;
    add_expression(operands[0], Role::operand, steps ? Usage::updated : usage_as_argument(*operands[0]));
  } else {
    node.kind = kind == OO_Subscript ? Kind::subscript : call.isAssignmentOp() ? Kind::assignment : Kind::binary;
    if (kind != OO_Subscript) node.name_range = exact(call.getOperatorLoc());
    const Usage written = kind == OO_Equal ? Usage::assigned : Usage::updated;
    add_expression(operands[0], Role::left,
                   call.isAssignmentOp()  ? written
                   : kind == OO_Subscript ? Usage::other
                                          : usage_as_argument(*operands[0]));
    add_arguments(operands.drop_front(), Role::right);
  }
}

void Builder::add_lambda_parts(Draft& draft, LambdaExpr& lambda) {
  CXXMethodDecl& function = *lambda.getCallOperator();
  draft.node.kind = Kind::lambda;
  draft.node.name_range = exact(lambda.getIntroducerRange());
  draft.links.declares = draft.links.first_declaration = entity(&function);
  for (const auto [capture, value] : llvm::zip(lambda.captures(), lambda.capture_inits())) {
    if (!capture.isExplicit()) continue;
    add_expression(value, Role::none, capture.getCaptureKind() == LCK_ByRef ? Usage::bound : Usage::other);
    // The name in the list is no value that another could stand in for.
    if (!lambda.isInitCapture(&capture)) drafts_.all.back().node.usage = Usage::bound;
  }
  if (const auto* device = function.getAttr<CUDADeviceAttr>(); device && !device->isImplicit()) {
    inherited_.on_device = true;
    inherited_.on_host = function.hasAttr<CUDAHostAttr>();
  }
  inherited_.in_template |= lambda.isGenericLambda();
  add_attributes(function);
  add_signature_and_body(draft, function);
  if (!lambda.hasExplicitParameters()) draft.node.list_range = {};
}

}  // namespace cushrink
