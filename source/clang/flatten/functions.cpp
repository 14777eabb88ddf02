#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/ScopeExit.h>

#include <algorithm>
#include <utility>

#include "source/clang/flatten/flattener.h"
#include "source/clang/slice/types.h"

namespace cushrink {
namespace {

using llvm::dyn_cast;
using llvm::isa;

const clang::CXXMethodDecl* as_method_with_object(const clang::FunctionDecl& function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  return method && method->isInstance() && !isa<clang::CXXConstructorDecl>(method) ? method : nullptr;
}

std::string wanted_name(const clang::FunctionDecl& function) {
  if (function.getIdentifier()) return function.getName().str();
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  const std::string owner = method && method->getParent()->getIdentifier() ? method->getParent()->getName().str() : "";
  return (isa<clang::CXXConstructorDecl>(function) ? "make" : "call") + (owner.empty() ? "" : "_" + owner);
}

// Replaces each parameter's mark by what `argument` gives for its index and its use.
template <typename Argument>
std::string substitute(std::string_view text, char mark, const Argument& argument) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(mark)) != std::string_view::npos;) {
    const std::size_t end = text.find(mark, at + 1);
    result += text.substr(0, at);
    result += argument(std::stoul(std::string(text.substr(at + 2, end - at - 2))), text[at + 1] == 'p');
    text.remove_prefix(end + 1);
  }
  return result += text;
}

std::map<std::size_t, int> uses_in(const std::string& text, char mark) {
  std::map<std::size_t, int> uses;
  substitute(text, mark, [&](std::size_t index, bool) { return uses[index]++, ""; });
  return uses;
}

}  // namespace

std::string Flattener::parameter(std::size_t index, Use use) const {
  return fmt::format("{0}{1}{2}{0}", parameter_mark, use == Use::place ? 'p' : 'v', index);
}

// The object of the function that is being read. In a lambda that is the closure.
std::string Flattener::self(Use use) { return frame_.constructed.empty() ? parameter(0, use) : frame_.constructed; }

void Flattener::read_constructor(const clang::CXXConstructorDecl& constructor, Function& made) {
  const clang::CXXRecordDecl& record = *constructor.getParent();
  frame_.constructed = fresh_name("made", frame_.names);
  std::map<const clang::Decl*, std::string> values;
  Lines later;
  std::string object;
  for (const clang::CXXCtorInitializer* given : constructor.inits()) {
    if (given->isDelegatingInitializer()) {
      object = text(given->getInit());
    } else if (given->isBaseInitializer()) {
      const clang::CXXRecordDecl* base = given->getBaseClass()->getAsCXXRecordDecl();
      if (!base->isEmpty()) values[base] = text(given->getInit());
    } else if (given->isMemberInitializer()) {
      values[given->getMember()] = stored(given->getMember()->getType(), given->getInit());
    } else {
      std::string place = frame_.constructed;
      for (const clang::NamedDecl* link : given->getIndirectMember()->chain())
        place = field_of(place, *llvm::cast<clang::FieldDecl>(link));
      later.push_back(fmt::format("{} = {};", place, text(given->getInit())));
    }
  }
  if (object.empty()) object = initialiser(record, values);
  add(constructor.getBody(), later);
  if (later.empty() && object.find(frame_.constructed) == std::string::npos) made.as_expression[Use::value] = object;
  made.body = {fmt::format("{} {} = {};", record_name(record), frame_.constructed, object)};
  made.body.insert(made.body.end(), later.begin(), later.end());
  made.body.push_back(fmt::format("return {};", frame_.constructed));
}

Flattener::Function& Flattener::function(const clang::FunctionDecl& declared) {
  const clang::FunctionDecl* defined = nullptr;
  if (!declared.hasBody(defined) || defined->isVariadic()) throw NoPlainForm();
  const auto [entry, is_new] = functions_.try_emplace(defined);
  Function& made = entry->second;
  if (!is_new && !made.is_complete) throw NoPlainForm();
  if (!is_new) return made;
  Frame outer = std::exchange(frame_, {defined});
  const llvm::scope_exit restore([&] { frame_ = std::move(outer); });
  made.declaration = defined;
  if (as_method_with_object(*defined)) made.parameters.push_back(fresh_name("self", frame_.names));
  for (const clang::ParmVarDecl* one : defined->parameters())
    made.parameters.push_back(fresh_name(one->getNameAsString(), frame_.names));
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(defined)) {
    read_constructor(*constructor, made);
  } else {
    for (const clang::Stmt* statement : defined->getBody()->children()) add(statement, made.body);
    if (made.body.empty()) made.as_expression[Use::value] = "(void)0";
    if (!made.body.empty() && frame_.forms.contains(made.body.front()) &&
        (frame_.returns.contains(made.body.front()) ||
         (made.body.size() == 1 && defined->getReturnType()->isVoidType())))
      made.as_expression = frame_.forms.at(made.body.front());
  }
  made.is_complete = true;
  return made;
}

// A parameter that the body does not use is left out, except from the kernel.
void Flattener::write(Function& function) {
  const clang::FunctionDecl& declared = *function.declaration;
  const bool is_kernel = declared.hasAttr<clang::CUDAGlobalAttr>();
  const std::string body = fmt::format("{}", fmt::join(function.body, "\n"));
  const std::map<std::size_t, int> uses = uses_in(body, parameter_mark);
  std::vector<clang::QualType> types;
  if (const clang::CXXMethodDecl* method = as_method_with_object(declared))
    types.push_back(context_.getLValueReferenceType(method->getFunctionObjectParameterType()));
  for (const clang::ParmVarDecl* one : declared.parameters()) types.push_back(one->getType());
  Lines parameters;
  for (std::size_t i = 0; i < types.size(); i++) {
    if (!is_kernel && !uses.contains(i)) continue;
    complete(types[i]);
    if (is_kernel && types[i]->isPointerType()) complete(types[i]->getPointeeType());
    parameters.push_back(declare(types[i], function.parameters[i]));
  }
  const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&declared);
  const clang::QualType result = constructor ? constructor->getFunctionObjectParameterType() : declared.getReturnType();
  complete(result);
  const std::string name = function.name.empty() ? fresh_name(wanted_name(declared), global_names_) : function.name;
  const std::string head = declare(result, fmt::format("{}({})", name, fmt::join(parameters, ", ")));
  output_ +=
      fmt::format("{}{} {} {{\n{}\n}}\n", mark(declared.getLocation()), is_kernel ? "__global__" : "__device__", head,
                  substitute(body, parameter_mark, [&](std::size_t i, bool) { return function.parameters[i]; }));
  function.name = name;
}

// A function that is one expression takes the place of its call, unless that would repeat an effect.
std::string Flattener::call(const clang::FunctionDecl& callee,
                            const std::vector<std::function<std::string(Use)>>& arguments, Use use) {
  Function& called = function(callee);
  if (!called.as_expression.empty()) {
    const std::string& form = called.as_expression.at(called.as_expression.contains(use) ? use : Use::value);
    const std::map<std::size_t, int> uses = uses_in(form, parameter_mark);
    std::map<std::pair<std::size_t, bool>, std::string> texts;
    bool repeats = false;
    const std::string inlined = substitute(form, parameter_mark, [&](std::size_t index, bool is_place) {
      std::string& argument = texts[{index, is_place}];
      if (argument.empty()) argument = arguments.at(index)(is_place ? Use::place : Use::value);
      repeats |= uses.at(index) > 1 && argument.find(effect_mark) != std::string::npos;
      return argument;
    });
    if (!repeats) return inlined;
  }
  if (called.name.empty()) write(called);
  const std::size_t first = as_method_with_object(callee) ? 1 : 0;
  Lines given;
  for (const auto& [index, count] : uses_in(fmt::format("{}", fmt::join(called.body, "")), parameter_mark)) {
    const bool is_bound = index < first || callee.getParamDecl(index - first)->getType()->isReferenceType();
    given.push_back(arguments.at(index)(is_bound ? Use::place : Use::value));
  }
  return fmt::format("{}{}({})", effect_mark, called.name, fmt::join(given, ", "));
}

std::string Flattener::call(const clang::CallExpr& called, Use use) {
  const clang::FunctionDecl* callee = called.getDirectCallee();
  if (!callee || isa<clang::CXXDestructorDecl>(callee)) {
    if (callee || isa<clang::CXXPseudoDestructorExpr>(called.getCallee()->IgnoreParens())) return "(void)0";
    throw NoPlainForm();
  }
  // Clang instantiates no body for these.
  switch (callee->getBuiltinID()) {
    case clang::Builtin::BImove:
    case clang::Builtin::BIforward:
    case clang::Builtin::BIas_const:
    case clang::Builtin::BI__builtin_expect:
      return text(called.getArg(0), use);
    case clang::Builtin::BIaddressof:
    case clang::Builtin::BI__addressof:
    case clang::Builtin::BI__builtin_addressof:
      return "(&" + text(called.getArg(0), Use::place) + ")";
    default:
      break;
  }
  if (is_foreign(*callee)) return foreign_call(called);
  std::vector<std::function<std::string(Use)>> arguments;
  const clang::CXXMethodDecl* method = as_method_with_object(*callee);
  if (const auto* on_object = dyn_cast<clang::CXXMemberCallExpr>(&called)) {
    arguments.emplace_back([this, object = on_object->getImplicitObjectArgument()](Use wanted) {
      return object->getType()->isPointerType() ? pointee(object, wanted) : text(object, wanted);
    });
  }
  const bool has_idle_object = !method && isa<clang::CXXMethodDecl>(callee) && isa<clang::CXXOperatorCallExpr>(called);
  for (const clang::Expr* argument : llvm::drop_begin(called.arguments(), has_idle_object ? 1 : 0))
    arguments.emplace_back([this, argument](Use wanted) { return text(argument, wanted); });
  if (method && method->isVirtual()) throw NoPlainForm();
  if (method && (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator()))
    return fmt::format("({} {}= {})", arguments[0](Use::place), effect_mark, arguments[1](Use::value));
  return call(*callee, arguments, use);
}

std::string Flattener::foreign_call(const clang::CallExpr& called) {
  const clang::FunctionDecl& callee = *called.getDirectCallee();
  if (callee.isNoReturn()) return "__trap()";
  const auto* on_object = dyn_cast<clang::CXXMemberCallExpr>(&called);
  const clang::CXXMethodDecl* method = as_method_with_object(callee);
  if (on_object && isa<clang::CXXConversionDecl>(callee))
    return fmt::format("(({}){})", declare(callee.getReturnType()), text(on_object->getImplicitObjectArgument()));
  const std::size_t first = method && !on_object ? 1 : 0;
  Lines arguments;
  for (std::size_t i = first; i < called.getNumArgs() && !isa<clang::CXXDefaultArgExpr>(called.getArg(i)); i++) {
    const clang::Expr* argument = called.getArg(i);
    const bool is_written = argument->isLValue() && !argument->getType().isConstQualified();
    arguments.push_back(isa<clang::StringLiteral>(argument->IgnoreParenImpCasts())
                            ? text(argument->IgnoreParenImpCasts())
                            : text(argument, is_written ? Use::place : Use::value));
  }
  // What was written between angle brackets cannot be deduced.
  const clang::Expr* named = called.getCallee()->IgnoreParenImpCasts();
  const auto* member = dyn_cast<clang::MemberExpr>(named);
  const auto* name = dyn_cast<clang::DeclRefExpr>(named);
  const bool is_explicit = member ? member->hasExplicitTemplateArgs() : name && name->hasExplicitTemplateArgs();
  std::string head =
      is_explicit || (!method && isa<clang::CXXMethodDecl>(callee)) ? spell(callee) : callee.getNameAsString();
  if (method) {
    const clang::Expr* object = on_object ? on_object->getImplicitObjectArgument() : called.getArg(0);
    head = (object->getType()->isPointerType() ? pointee(object, Use::value) : text(object->IgnoreImpCasts())) + "." +
           head;
  } else if (head == callee.getNameAsString()) {
    head = spell(callee).substr(0, spell(callee).find(head + "<")) + (callee.getPrimaryTemplate() ? head : "");
  }
  const std::string made = fmt::format("{}{}({})", effect_mark, head, fmt::join(arguments, ", "));
  const clang::QualType result = callee.getReturnType();
  const bool may_be_const = result->isReferenceType() || result->isPointerType();
  return may_be_const ? fmt::format("(({}){})", declare(result), made) : made;
}

std::string Flattener::construction(const clang::CXXConstructExpr& constructed) {
  const clang::CXXConstructorDecl& constructor = *constructed.getConstructor();
  complete(constructed.getType());
  if (constructed.getType()->isArrayType()) return "{}";
  if (constructor.isCopyOrMoveConstructor()) return text(constructed.getArg(0));
  std::vector<std::function<std::string(Use)>> arguments;
  for (const clang::Expr* argument : constructed.arguments())
    arguments.emplace_back([this, argument](Use wanted) { return text(argument, wanted); });
  if (!constructor.isTrivial() && !is_foreign(*constructor.getParent()))
    return call(constructor, arguments, Use::value);
  Lines given;
  for (const clang::Expr* argument : constructed.arguments()) {
    if (!isa<clang::CXXDefaultArgExpr>(argument)) given.push_back(text(argument));
  }
  return fmt::format("({}({}))", declare(constructed.getType()), fmt::join(given, ", "));
}

std::optional<std::string> Flattener::kernel(const clang::FunctionDecl& entry) {
  try {
    const std::string name = fresh_name(wanted_name(entry), global_names_);
    Function& made = function(entry);
    made.name = name;
    write(made);
  } catch (const NoPlainForm&) {
    return {};
  }
  std::erase(output_, effect_mark);
  return output_;
}

}  // namespace cushrink
