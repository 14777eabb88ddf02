#include "source/clang/tree/builder.h"

namespace cushrink {

using namespace clang;

namespace {

Kind statement_kind(const Stmt& statement) {
  switch (statement.getStmtClass()) {
    case Stmt::CompoundStmtClass:
      return Kind::block;
    case Stmt::IfStmtClass:
      return Kind::if_statement;
    case Stmt::ForStmtClass:
      return Kind::for_loop;
    case Stmt::CXXForRangeStmtClass:
      return Kind::range_loop;
    case Stmt::WhileStmtClass:
      return Kind::while_loop;
    case Stmt::DoStmtClass:
      return Kind::do_loop;
    case Stmt::SwitchStmtClass:
      return Kind::switch_statement;
    case Stmt::CaseStmtClass:
    case Stmt::DefaultStmtClass:
      return Kind::case_label;
    case Stmt::LabelStmtClass:
      return Kind::label;
    case Stmt::GotoStmtClass:
      return Kind::goto_statement;
    case Stmt::BreakStmtClass:
      return Kind::break_statement;
    case Stmt::ContinueStmtClass:
      return Kind::continue_statement;
    case Stmt::ReturnStmtClass:
      return Kind::return_statement;
    case Stmt::NullStmtClass:
      return Kind::empty_statement;
    case Stmt::GCCAsmStmtClass:
      return Kind::asm_statement;
    default:
      return isa<Expr>(statement) ? Kind::expression_statement : Kind::other_statement;
  }
}

// The others end with a statement of their own, or with a brace.
bool needs_semicolon(const Stmt& statement) {
  return isa<Expr, DoStmt, GotoStmt, IndirectGotoStmt, BreakStmt, ContinueStmt, ReturnStmt, AsmStmt>(statement);
}

}  // namespace

void Builder::add_statement(Stmt* statement, Role role) {
  while (auto* attributed = dyn_cast_or_null<AttributedStmt>(statement)) statement = attributed->getSubStmt();
  if (!statement) return;
  if (auto* declarations = dyn_cast<DeclStmt>(statement)) {
    for (Decl* declaration : declarations->decls()) add_declaration(declaration, role);
    return;
  }
  const bool is_plain = isa<Expr>(statement) || is_written(statement->getBeginLoc());
  Open open(*this, is_plain ? statement_kind(*statement) : Kind::other_statement, role,
            expanded(statement->getSourceRange()));
  Node& node = open.node;
  last_statement_end_ = 0;
  add_statement_parts(open.draft, *statement);
  if (needs_semicolon(*statement)) {
    node.range = extents_.with_next(node.range, ";");
  } else if (!isa<CompoundStmt, NullStmt>(statement) && !node.range.empty()) {
    node.range.end = std::max(node.range.end, last_statement_end_);
  }
  if (node.is_loop()) node.range = extents_.with_pragmas(node.range);
  last_statement_end_ = node.range.end;
}

void Builder::add_statement_parts(Draft& draft, Stmt& statement) {
  if (auto* expression = dyn_cast<Expr>(&statement)) {
    add_expression(expression, Role::operand, Usage::discarded);
  } else if (auto* choice = dyn_cast<IfStmt>(&statement)) {
    draft.node.flags.is_constexpr = choice->isConstexpr();
    add_statement(choice->getInit(), Role::init);
    if (choice->isConstexpr()) {
      add_constant(choice->getCond(), Role::condition);
    } else {
      add_condition(choice->getConditionVariable(), choice->getCond());
    }
    add_statement(choice->getThen(), Role::body);
    add_statement(choice->getElse(), Role::otherwise);
  } else if (auto* counted = dyn_cast<ForStmt>(&statement)) {
    add_statement(counted->getInit(), Role::init);
    add_condition(counted->getConditionVariable(), counted->getCond());
    add_expression(counted->getInc(), Role::step, Usage::discarded);
    add_statement(counted->getBody(), Role::body);
  } else if (auto* ranged = dyn_cast<CXXForRangeStmt>(&statement)) {
    add_declaration(ranged->getLoopVariable(), Role::init);
    add_expression(ranged->getRangeInit(), Role::operand, Usage::bound);
    add_statement(ranged->getBody(), Role::body);
  } else if (auto* tested = dyn_cast<WhileStmt>(&statement)) {
    add_condition(tested->getConditionVariable(), tested->getCond());
    add_statement(tested->getBody(), Role::body);
  } else if (auto* repeated = dyn_cast<DoStmt>(&statement)) {
    add_statement(repeated->getBody(), Role::body);
    add_expression(repeated->getCond(), Role::condition);
  } else if (auto* selection = dyn_cast<SwitchStmt>(&statement)) {
    add_statement(selection->getInit(), Role::init);
    add_condition(selection->getConditionVariable(), selection->getCond());
    add_statement(selection->getBody(), Role::body);
  } else if (auto* branch = dyn_cast<SwitchCase>(&statement)) {
    if (auto* valued = dyn_cast<CaseStmt>(branch)) add_constant(valued->getLHS(), Role::operand);
    add_statement(branch->getSubStmt(), Role::body);
  } else if (auto* label = dyn_cast<LabelStmt>(&statement)) {
    declare(draft, *label->getDecl(), true);
    add_statement(label->getSubStmt(), Role::body);
  } else if (auto* jump = dyn_cast<GotoStmt>(&statement)) {
    draft.links.refers = entity(jump->getLabel());
  } else if (auto* result = dyn_cast<ReturnStmt>(&statement)) {
    if (function_ && !is_written(result->getReturnLoc())) function_->flags.has_hidden_return = true;
    add_expression(result->getRetValue(), Role::operand,
                   function_ && function_->type.is_reference ? Usage::bound : Usage::read);
  } else if (auto* assembly = dyn_cast<GCCAsmStmt>(&statement)) {
    draft.node.flags.has_effects = true;
    add_asm_parts(*assembly);
  } else {
    for (Stmt* child : statement.children()) add_statement(child, Role::statement);
  }
}

void Builder::add_condition(VarDecl* variable, Expr* condition) {
  if (variable) {
    add_declaration(variable, Role::condition);
  } else {
    add_expression(condition, Role::condition);
  }
}

void Builder::add_asm_parts(GCCAsmStmt& statement) {
  add_constant(statement.getAsmStringExpr(), Role::text);
  for (unsigned index = 0; index < statement.getNumOutputs(); ++index) {
    add_constant(statement.getOutputConstraintExpr(index), Role::constraint);
    add_expression(statement.getOutputExpr(index), Role::output,
                   statement.isOutputPlusConstraint(index) ? Usage::updated : Usage::assigned);
  }
  for (unsigned index = 0; index < statement.getNumInputs(); ++index) {
    add_constant(statement.getInputConstraintExpr(index), Role::constraint);
    if (statement.getInputConstraint(index) == "n") {
      add_constant(statement.getInputExpr(index), Role::input);
    } else {
      add_expression(statement.getInputExpr(index), Role::input, Usage::bound);
    }
  }
  for (unsigned index = 0; index < statement.getNumClobbers(); ++index) {
    add_constant(statement.getClobberExpr(index), Role::clobber);
  }
}

}  // namespace cushrink
