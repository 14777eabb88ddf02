#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/ExprCXX.h>

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace cushrink {

// Writes a kernel's instantiated code as plain structs and functions. References stay, and `const` goes. A copy copies
// the bytes, and no destructor runs. A statement that has no plain form becomes a trap.
class Flattener {
 public:
  explicit Flattener(clang::ASTContext& context) : context_(context) {}

  // With the marks of source/flatten.h.
  std::optional<std::string> kernel(const clang::FunctionDecl& entry);

 private:
  using Lines = std::vector<std::string>;

  struct NoPlainForm {};
  // A place can be assigned to and bound to a reference.
  enum class Use { value, place };
  // Marks in a text. A parameter's is followed by its use and its index, so that a call can put its argument there.
  static constexpr char parameter_mark = '\3';
  static constexpr char effect_mark = '\4';

  struct Member {
    std::string name;
    const clang::Decl* declaration = nullptr;  // A field or a base class. Null for padding.
  };
  struct Record {
    std::string name;
    std::optional<std::vector<Member>> members;  // Once it is defined.
  };
  // A method's first parameter is its object.
  struct Function {
    const clang::FunctionDecl* declaration = nullptr;
    std::vector<std::string> parameters;
    Lines body;
    std::map<Use, std::string> as_expression;  // If the body is one.
    std::string name;                          // Once it is written.
    bool is_complete = false;
  };
  struct Frame {
    const clang::FunctionDecl* function = nullptr;
    std::map<const clang::ValueDecl*, std::string> locals;
    std::set<std::string> names;
    std::string constructed;
    std::map<std::string, std::map<Use, std::string>> forms;  // Of the statements that are one expression.
    std::set<std::string> returns;                            // Those of them that return it.
  };

  // declarations.cpp
  bool is_foreign(const clang::Decl& declaration) const;
  std::string fresh_name(std::string wanted, std::set<std::string>& scope);
  std::string local_name(const clang::ValueDecl& variable);
  std::string declare(clang::QualType type, const std::string& name = {});
  std::string record_name(const clang::CXXRecordDecl& record);
  const std::vector<Member>& members_of(const clang::CXXRecordDecl& record);
  std::string member_name(const clang::CXXRecordDecl& record, const clang::Decl& member);
  void complete(clang::QualType type);
  std::string global(const clang::VarDecl& variable);
  std::string initialiser(const clang::CXXRecordDecl& record, const std::map<const clang::Decl*, std::string>& values);

  // functions.cpp
  Function& function(const clang::FunctionDecl& declared);
  void read_constructor(const clang::CXXConstructorDecl& constructor, Function& made);
  void write(Function& function);
  std::string call(const clang::FunctionDecl& callee, const std::vector<std::function<std::string(Use)>>& arguments,
                   Use use);
  std::string call(const clang::CallExpr& called, Use use);
  std::string foreign_call(const clang::CallExpr& called);
  std::string construction(const clang::CXXConstructExpr& constructed);
  std::string parameter(std::size_t index, Use use) const;
  std::string self(Use use);

  // statements.cpp
  void add(const clang::Stmt* statement, Lines& lines);
  void add_unguarded(const clang::Stmt& statement, Lines& lines);
  void add_variable(const clang::VarDecl& variable, Lines& lines);
  void add_if(const clang::IfStmt& branch, Lines& lines);
  std::string block(std::initializer_list<const clang::Stmt*> statements);
  std::string assembly(const clang::GCCAsmStmt& statement);

  // expressions.cpp
  std::string text(const clang::Expr* expression, Use use = Use::value);
  std::string unfolded(const clang::Expr& expression, Use use);
  std::optional<std::string> constant(const clang::Expr& expression);
  std::string held(const std::string& value);
  std::string stored(clang::QualType field, const clang::Expr* value);
  std::string pointee(const clang::Expr* pointer, Use use);
  std::string field_of(const std::string& object, const clang::FieldDecl& field);
  std::string reference(const clang::DeclRefExpr& name, Use use);
  std::string cast(const clang::CastExpr& conversion, Use use);
  std::string base_of(const clang::CastExpr& conversion, std::string object);
  std::string operation(const clang::Expr& expression, Use use);
  std::string aggregate(const clang::InitListExpr& list);
  std::string mark(clang::SourceLocation location) const;

  clang::ASTContext& context_;
  std::string output_;
  std::set<std::string> global_names_;
  std::set<std::string> local_names_;  // Of all functions.
  std::map<const clang::Decl*, Record> records_;
  std::map<const clang::Decl*, Function> functions_;
  std::map<const clang::Decl*, std::string> globals_;
  std::string holder_;
  Frame frame_;
};

}  // namespace cushrink
