#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>

#include "source/clang/tree/extents.h"
#include "source/syntax_draft.h"

namespace cushrink {

// Describes the main file of Clang's tree as drafts. Clang's visitor walks the types; the rest is walked by hand,
// since each child has a role.
class Builder final : private clang::DynamicRecursiveASTVisitor {
 public:
  Builder(clang::ASTContext& context, std::string_view text);
  Drafts run();

 private:
  // A new draft. Those added while this lives are its children, and inherit `inherited_`.
  class Open {
   public:
    Open(Builder& builder, Kind kind, Role role, Range range);
    ~Open();
    Open(const Open&) = delete;
    Open& operator=(const Open&) = delete;

    Draft& draft;
    Node& node;

   private:
    Builder& builder_;
    Flags outer_flags_;
  };

  // builder.cpp
  bool is_written(clang::SourceLocation location) const;
  Range exact(clang::SourceRange range) const;     // Empty if it starts or ends in the middle of a macro's body.
  Range expanded(clang::SourceRange range) const;  // Takes in the whole of such a macro.
  Entity entity(const clang::Decl* declaration) const;
  void set_type(Draft& draft, clang::QualType type);
  std::string value_of(const clang::Expr& expression, const Type& type) const;

  // types.cpp
  bool TraverseStmt(clang::Stmt* statement) override;
  bool TraverseDecl(clang::Decl* declaration) override;
  bool TraverseNestedNameSpecifierLoc(clang::NestedNameSpecifierLoc qualifier) override;
  bool TraverseTemplateArgumentLoc(const clang::TemplateArgumentLoc& argument) override;
  bool VisitTypeLoc(clang::TypeLoc type) override;
  void add_type(const clang::TypeSourceInfo* type);
  void add_type_name(clang::SourceRange range, clang::SourceLocation name, const clang::Decl* target,
                     clang::SourceRange arguments = {});
  Range specifier_range(const clang::TypeSourceInfo* type) const;
  void add_attributes(const clang::Decl& declaration);
  void add_template_parameters(Node& owner, clang::Decl& declaration);
  void add_template_arguments(llvm::ArrayRef<clang::TemplateArgumentLoc> arguments);
  void add_template_arguments_taken(clang::Decl& instance);

  // declarations.cpp
  void add_declaration(clang::Decl* declaration, Role role);
  void add_members(clang::DeclContext& context);
  void declare(Draft& draft, clang::NamedDecl& declaration, bool is_definition);
  Range declaration_range(const clang::Decl& declaration) const;
  void add_function(clang::FunctionDecl& function, Role role);
  void add_signature_and_body(Draft& draft, clang::FunctionDecl& function);
  void add_member_initialiser(const clang::CXXCtorInitializer& initialiser);
  void add_parameter(clang::ParmVarDecl& parameter, Role role);
  void add_variable(clang::DeclaratorDecl& variable, Role role);
  void add_tag(clang::TagDecl& tag, Role role);
  void add_other_declaration(clang::Decl& declaration, Role role);
  void add_unclassified_parts(clang::Decl& declaration);
  void queue_instantiations(clang::Decl& declaration);

  // statements.cpp
  void add_statement(clang::Stmt* statement, Role role);
  void add_statement_parts(Draft& draft, clang::Stmt& statement);
  void add_condition(clang::VarDecl* variable, clang::Expr* condition);
  void add_asm_parts(clang::GCCAsmStmt& statement);

  // expressions.cpp. `usage` is what the context does with it if it stays an lvalue.
  void add_expression(clang::Expr* written, Role role, Usage usage = Usage::read);
  void add_constant(clang::Expr* expression, Role role);
  clang::Expr* without_implicit(clang::Expr* expression, Usage& usage);
  // Of `(a, b)` or `{a, b}` as an initialiser.
  static std::optional<llvm::ArrayRef<clang::Expr*>> listed_arguments(clang::Expr& expression);
  void add_parts(Draft& draft, clang::Expr& expression);
  bool add_name_parts(Draft& draft, clang::Expr& expression);
  bool add_operator_parts(Draft& draft, clang::Expr& expression);
  bool add_construct_parts(Draft& draft, clang::Expr& expression);
  void add_call_parts(Draft& draft, clang::CallExpr& call);
  void add_overloaded_parts(Draft& draft, clang::CXXOperatorCallExpr& call);
  void add_lambda_parts(Draft& draft, clang::LambdaExpr& lambda);
  void add_arguments(llvm::ArrayRef<clang::Expr*> arguments, Role role = Role::argument);
  void add_name(Draft& draft, auto& expression, const clang::DeclarationNameInfo& name, const clang::Decl* target);

  clang::ASTContext& context_;
  const clang::SourceManager& sources_;
  clang::PrintingPolicy printing_;
  Extents extents_;
  Drafts drafts_;
  std::uint32_t parent_ = 0;
  Flags inherited_;
  std::uint32_t last_statement_end_ = 0;
  Node* function_ = nullptr;
  std::size_t unknown_values_ = 0;  // How many operands so far have had no constant value.
  llvm::DenseMap<clang::QualType, Type> types_;
  std::vector<clang::Decl*> instantiations_;
};

}  // namespace cushrink
