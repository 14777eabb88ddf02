#include <clang/AST/Attr.h>
#include <clang/AST/StmtCXX.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "source/clang/flatten/flattener.h"

namespace cushrink {

using llvm::dyn_cast;
using llvm::isa;

// Most statements of a library never run, so one with no plain form need not end the attempt.
void Flattener::add(const clang::Stmt* statement, Lines& lines) {
  try {
    if (statement) add_unguarded(*statement, lines);
  } catch (const NoPlainForm&) {
    lines.push_back(mark(statement->getBeginLoc()) + "__trap();");
  }
}

// Empty if it does nothing.
std::string Flattener::block(std::initializer_list<const clang::Stmt*> statements) {
  Lines lines;
  for (const clang::Stmt* statement : statements) add(statement, lines);
  return lines.empty() ? "" : fmt::format("{{\n{}\n}}", fmt::join(lines, "\n"));
}

void Flattener::add_variable(const clang::VarDecl& variable, Lines& lines) {
  const clang::Expr* given = variable.getInit();
  const bool is_number = variable.getType()->isArithmeticType() || variable.getType()->isEnumeralType();
  const bool is_folded = given && is_number && variable.isUsableInConstantExpressions(context_);
  if (!variable.hasLocalStorage() || variable.hasAttr<clang::CUDASharedAttr>() || is_folded) return;
  if (!variable.isReferenced() && !isa<clang::DecompositionDecl>(variable) &&
      (!given || !given->HasSideEffects(context_)))
    return;
  clang::QualType type = variable.getType();
  const auto* whole = llvm::dyn_cast_or_null<clang::FullExpr>(given);
  if (llvm::isa_and_present<clang::MaterializeTemporaryExpr>(whole ? whole->getSubExpr() : given))
    type = type.getNonReferenceType();
  complete(type);
  const std::string declared = mark(variable.getLocation()) + declare(type, local_name(variable));
  const auto* constructed = llvm::dyn_cast_or_null<clang::CXXConstructExpr>(given);
  const bool is_unset =
      !given || (constructed && constructed->getNumArgs() == 0 && constructed->getConstructor()->isTrivial());
  try {
    lines.push_back(declared +
                    (is_unset ? "" : " = " + text(given, type->isReferenceType() ? Use::place : Use::value)) + ";");
  } catch (const NoPlainForm&) {
    frame_.locals.erase(&variable);
    throw;
  }
  if (const auto* parts = dyn_cast<clang::DecompositionDecl>(&variable)) {
    for (const clang::BindingDecl* part : parts->bindings()) {
      if (part->getHoldingVar()) add_variable(*part->getHoldingVar(), lines);
    }
  }
}

void Flattener::add_if(const clang::IfStmt& branch, Lines& lines) {
  if (branch.isConsteval()) return add(branch.isNegatedConsteval() ? branch.getThen() : branch.getElse(), lines);
  add(branch.getInit(), lines);
  add(branch.getConditionVariableDeclStmt(), lines);
  if (const std::optional<std::string> known = constant(*branch.getCond()))
    return add(*known == "true" ? branch.getThen() : branch.getElse(), lines);
  const std::string condition = text(branch.getCond());
  const std::string taken = block({branch.getThen()});
  const std::string otherwise = block({branch.getElse()});
  if (taken.empty() && otherwise.empty() && condition.find(effect_mark) == std::string::npos) return;
  lines.push_back(fmt::format("{}if ({}) {}{}", mark(branch.getBeginLoc()), condition, taken.empty() ? "{}" : taken,
                              otherwise.empty() ? "" : " else " + otherwise));
}

std::string Flattener::assembly(const clang::GCCAsmStmt& statement) {
  std::string written;
  llvm::raw_string_ostream(written).write_escaped(statement.getAsmString());
  Lines outputs;
  Lines inputs;
  Lines clobbers;
  for (unsigned i = 0; i < statement.getNumOutputs(); i++)
    outputs.push_back(
        fmt::format("\"{}\"({})", statement.getOutputConstraint(i), text(statement.getOutputExpr(i), Use::place)));
  for (unsigned i = 0; i < statement.getNumInputs(); i++)
    inputs.push_back(fmt::format("\"{}\"({})", statement.getInputConstraint(i), text(statement.getInputExpr(i))));
  for (unsigned i = 0; i < statement.getNumClobbers(); i++) clobbers.push_back('"' + statement.getClobber(i) + '"');
  const std::string operands =
      fmt::format(" : {} : {} : {}", fmt::join(outputs, ", "), fmt::join(inputs, ", "), fmt::join(clobbers, ", "));
  return fmt::format(
      "asm{}(\"{}\"{});", statement.isVolatile() ? " volatile" : "", written,
      statement.isSimple() ? "" : operands.substr(0, std::max<std::size_t>(operands.find_last_not_of(": ") + 1, 2)));
}

// Each local has a name of its own, so a block needs no braces.
void Flattener::add_unguarded(const clang::Stmt& statement, Lines& lines) {
  const auto add_line = [&](const std::string& line) { lines.push_back(mark(statement.getBeginLoc()) + line); };
  const auto body = [&](std::initializer_list<const clang::Stmt*> parts) {
    const std::string made = block(parts);
    return made.empty() ? "{}" : made;
  };
  const auto optional = [&](const clang::Expr* part) { return part ? text(part) : ""; };
  if (const auto* expression = dyn_cast<clang::Expr>(&statement)) {
    const std::string value = text(expression);
    if (value.find(effect_mark) == std::string::npos) return;
    add_line(value + ";");
    frame_.forms[lines.back()] = {{Use::value, value}};
  } else if (const auto* result = dyn_cast<clang::ReturnStmt>(&statement)) {
    const clang::QualType type = frame_.function->getReturnType();
    if (type->isVoidType()) add(result->getRetValue(), lines);
    if (type->isVoidType()) return add_line("return " + frame_.constructed + ";");
    std::map<Use, std::string> forms{{Use::value, text(result->getRetValue())}};
    if (type->isReferenceType()) forms[Use::place] = text(result->getRetValue(), Use::place);
    add_line("return " + forms.rbegin()->second + ";");
    frame_.forms[lines.back()] = forms;
    frame_.returns.insert(lines.back());
  } else if (isa<clang::CompoundStmt, clang::AttributedStmt, clang::NullStmt>(statement)) {
    for (const clang::Stmt* inner : statement.children()) add(inner, lines);
  } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(&statement)) {
    for (const clang::Decl* declaration : declarations->decls()) {
      if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) add_variable(*variable, lines);
    }
  } else if (const auto* branch = dyn_cast<clang::IfStmt>(&statement)) {
    add_if(*branch, lines);
  } else if (const auto* loop = dyn_cast<clang::ForStmt>(&statement)) {
    Lines first;
    add(loop->getInit(), first);
    if (first.size() > 1) lines.insert(lines.end(), first.begin(), first.end() - 1);
    const std::string head = fmt::format("for ({} {}; {}) ", first.empty() ? ";" : first.back(),
                                         optional(loop->getCond()), optional(loop->getInc()));
    add_line(head + body({loop->getBody()}));
  } else if (const auto* each = dyn_cast<clang::CXXForRangeStmt>(&statement)) {
    for (const clang::Stmt* part : llvm::make_range(each->child_begin(), std::next(each->child_begin(), 4)))
      add(part, lines);
    const std::string head = fmt::format("for (; {}; {}) ", text(each->getCond()), text(each->getInc()));
    add_line(head + body({each->getLoopVarStmt(), each->getBody()}));
  } else if (const auto* repeated = dyn_cast<clang::WhileStmt>(&statement)) {
    const std::string head = fmt::format("while ({}) ", text(repeated->getCond()));
    add_line(head + body({repeated->getBody()}));
  } else if (const auto* again = dyn_cast<clang::DoStmt>(&statement)) {
    const std::string inside = body({again->getBody()});
    if (inside != "{}" || !constant(*again->getCond()))
      add_line(fmt::format("do {} while ({});", inside, text(again->getCond())));
  } else if (const auto* choice = dyn_cast<clang::SwitchStmt>(&statement)) {
    const std::string head = fmt::format("switch ({}) ", text(choice->getCond()));
    add_line(head + body({choice->getBody()}));
  } else if (const auto* label = dyn_cast<clang::SwitchCase>(&statement)) {
    const auto* numbered = dyn_cast<clang::CaseStmt>(label);
    add_line((numbered ? "case " + text(numbered->getLHS()) + ": " : "default: ") + body({label->getSubStmt()}));
  } else if (const auto* instructions = dyn_cast<clang::GCCAsmStmt>(&statement)) {
    add_line(assembly(*instructions));
  } else if (isa<clang::BreakStmt, clang::ContinueStmt>(statement)) {
    add_line(isa<clang::BreakStmt>(statement) ? "break;" : "continue;");
  } else {
    throw NoPlainForm();
  }
}

}  // namespace cushrink
