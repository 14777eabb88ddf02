#include "source/clang/slice/lambda.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

#include <algorithm>

#include "source/clang/slice/types.h"

namespace cushrink {
namespace {

using llvm::dyn_cast;

// What the body of a lambda takes from the function around it without capturing it: constants, aliases and template
// arguments. Each becomes a member of the functor.
class Surroundings final : public clang::DynamicRecursiveASTVisitor {
 public:
  Surroundings(const clang::CXXRecordDecl& closure, Reach& reach)
      : closure_(closure), context_(closure.getASTContext()), reach_(reach) {
    for (const clang::FieldDecl* field : closure.fields()) declared_.insert(field->getName());
  }

  const std::string& members() const { return members_; }

  void add_template_arguments(const Selection::Names& used) {
    const auto* function = dyn_cast<clang::FunctionDecl>(closure_.getDeclContext());
    if (!function || !function->getPrimaryTemplate()) return;
    const auto& parameters = *function->getPrimaryTemplate()->getTemplateParameters();
    for (unsigned i = 0; i < parameters.size(); i++) {
      const clang::NamedDecl& parameter = *parameters.getParam(i);
      const clang::TemplateArgument& argument = function->getTemplateSpecializationArgs()->get(i);
      if (!used.contains(parameter.getName())) continue;
      if (argument.getKind() == clang::TemplateArgument::Type) add_alias(parameter, argument.getAsType());
      if (argument.getKind() == clang::TemplateArgument::Integral) {
        add_constant(parameter, argument.getIntegralType(), clang::APValue(argument.getAsIntegral()));
      }
    }
  }

  bool VisitDeclRefExpr(clang::DeclRefExpr* name) override {
    const auto* variable = dyn_cast<clang::VarDecl>(name->getDecl());
    if (variable && is_outside(*variable) && name->isNonOdrUse() && variable->hasInit() && variable->evaluateValue()) {
      add_constant(*variable, variable->getType(), *variable->evaluateValue());
    }
    return true;
  }

  bool VisitTypedefType(clang::TypedefType* alias) override {
    if (is_outside(*alias->getDecl())) add_alias(*alias->getDecl(), alias->desugar());
    return true;
  }

 private:
  bool is_outside(const clang::Decl& declaration) const {
    return declaration.getParentFunctionOrMethod() && !closure_.Encloses(declaration.getDeclContext());
  }

  void add_alias(const clang::NamedDecl& name, clang::QualType type) {
    if (!declared_.insert(name.getName()).second) return;
    reach_.add(type->getAsTagDecl());
    members_ += "  using " + name.getNameAsString() + " = " + spell(context_, type) + ";\n";
  }

  void add_constant(const clang::NamedDecl& name, clang::QualType type, const clang::APValue& value) {
    if (!declared_.insert(name.getName()).second) return;
    llvm::SmallString<32> exact;
    if (value.isFloat()) value.getFloat().toString(exact);
    members_ += "  static constexpr " + spell(context_, type.getUnqualifiedType(), name.getNameAsString()) + " = " +
                (value.isFloat() ? exact.str().str() : value.getAsString(context_, type)) + ";\n";
  }

  const clang::CXXRecordDecl& closure_;
  const clang::ASTContext& context_;
  Reach& reach_;
  Selection::Names declared_;
  std::string members_;
};

bool can_become_member(const clang::LambdaCapture& capture) {
  return capture.capturesVariable() && capture.getCaptureKind() == clang::LCK_ByCopy;
}

Selection::Names identifiers_in(const clang::ASTContext& context, Range range) {
  const clang::SourceManager& files = context.getSourceManager();
  Selection::Names names;
  for (const Token& token : tokenize(files.getBufferData(files.getMainFileID()).slice(range.begin, range.end))) {
    names.insert(token.text);
  }
  return names;
}

}  // namespace

bool is_host_closure(const clang::CXXRecordDecl& record) {
  if (!record.isLambda() || !main_file_offset(record.getASTContext(), record.getLocation())) return false;
  for (const clang::DeclContext* scope = record.getDeclContext(); scope; scope = scope->getParent()) {
    const auto* function = dyn_cast<clang::FunctionDecl>(scope);
    if (function && !function->getParentFunctionOrMethod()) return !runs_on_device(*function);
  }
  return false;
}

void name_closure(clang::CXXRecordDecl& closure) {
  if (closure.getIdentifier()) return;
  clang::IdentifierTable& names = closure.getASTContext().Idents;
  std::string name = "Lambda";
  for (int number = 2; names.find(name) != names.end(); number++) name = "Lambda" + std::to_string(number);
  names.get(name);
  // Clang prints no scope for a local type, so the name itself holds the namespaces in which the functor will stand.
  for (const clang::DeclContext* scope = closure.getDeclContext(); scope; scope = scope->getLexicalParent()) {
    const auto* space = dyn_cast<clang::NamespaceDecl>(scope);
    if (space && space->getIdentifier()) name = space->getNameAsString() + "::" + name;
  }
  closure.setDeclName(&names.get(name));
  for (const auto& [field, capture] : llvm::zip(closure.fields(), closure.captures())) {
    if (capture.capturesVariable()) field->setDeclName(capture.getCapturedVar()->getDeclName());
  }
}

std::optional<Functor> write_functor(clang::CXXRecordDecl& closure, const Selection& selection, Reach& reach) {
  const clang::ASTContext& context = closure.getASTContext();
  clang::CXXMethodDecl& call = *closure.getLambdaCallOperator();
  if (!call.getBody() || !std::ranges::all_of(closure.captures(), can_become_member)) return {};
  const clang::SourceRange body = call.getBody()->getSourceRange();
  if (body.getBegin().isMacroID() || body.getEnd().isMacroID()) return {};
  const auto range_of = [&](clang::SourceRange range) {
    return Range{main_file_offset(context, range.getBegin()).value_or(0),
                 selection.end_of_token(last_token_offset(context, range.getEnd()).value_or(0))};
  };

  Functor functor{.copied = range_of({closure.getLocation(), body.getEnd()})};
  Surroundings surroundings(closure, reach);
  surroundings.add_template_arguments(identifiers_in(context, functor.copied));
  surroundings.TraverseDecl(&call);
  reach.add(&call);
  const std::string name = closure.getName().str();
  std::string head = "struct " + name.substr(name.rfind(':') + 1) + " {\n" + surroundings.members();
  for (const clang::FieldDecl* field : closure.fields()) {
    head += "  " + spell(context, field->getType().getUnqualifiedType(), field->getNameAsString()) + ";\n";
  }
  const std::string result = call.getReturnType()->isUndeducedType() || call.getReturnType()->isDependentType()
                                 ? "auto"
                                 : spell(context, call.getReturnType());
  functor.definition = Snippet(head + "  __device__ " + result + " operator()(");
  if (!call.param_empty()) functor.definition += range_of(call.getParametersSourceRange());
  functor.definition += Snippet(call.isConst() ? ") const " : ") ") + range_of(body) + "\n};\n";
  return functor;
}

}  // namespace cushrink
