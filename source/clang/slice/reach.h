#pragma once

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>

#include <span>

#include "source/clang/slice/outline.h"

namespace cushrink {

// The parts of the main file that some declarations need. Uses are followed through the libraries' templates, which
// call back into the user's code, and through all text that stays, which must compile even where it is never run.
class Reach final : private clang::DynamicRecursiveASTVisitor {
 public:
  Reach(clang::ASTContext& context, std::span<const Part> parts, const Selection& selection);

  void add(clang::Decl* declaration);
  // Keeps the parts that overlap the range.
  void add_region(Range region);
  // Keeps the namespaces around the offset, for text that will be put there.
  void add_namespaces_around(std::uint32_t offset);
  void note_copy(Range range) { blank_.note_copy(range); }

  // Follows all that was added.
  Selection settle();

  bool keeps(const clang::Decl& declaration) const;
  std::span<clang::Decl* const> declarations() const { return {reached_.begin(), reached_.end()}; }

 private:
  bool TraverseDecl(clang::Decl* declaration) override;
  bool TraverseTemplateInstantiations(clang::ClassTemplateDecl* /*unused*/) override { return true; }
  bool TraverseTemplateInstantiations(clang::VarTemplateDecl* /*unused*/) override { return true; }
  bool TraverseTemplateInstantiations(clang::FunctionTemplateDecl* /*unused*/) override { return true; }
  bool TraverseTemplateName(clang::TemplateName name) override;
  bool TraverseTemplateArgument(const clang::TemplateArgument& argument) override;
  bool VisitConceptReference(clang::ConceptReference* reference) override;
  bool VisitType(clang::Type* type) override;
  bool VisitExpr(clang::Expr* expression) override;

  void follow(clang::Decl& declaration);
  void follow_instantiation(clang::Decl& declaration);
  void keep(const Part& part);
  void keep_overlapping(std::span<const Part> parts, Range range, bool only_namespaces);
  bool keep_by_name(std::span<const Part> parts, const Selection::Names& used, const Selection::Names& unseen);
  bool is_needed_by_name(clang::Decl& declaration, const Selection::Names& used, const Selection::Names& unseen) const;
  bool is_reached(const clang::TemplateArgument& argument) const;
  bool add_instances_of_traits();
  void paint(std::span<const Part> parts, Selection& selection) const;

  clang::ASTContext& context_;
  std::span<const Part> parts_;
  Selection blank_;
  llvm::SetVector<clang::Decl*> reached_;
  llvm::DenseSet<const clang::Type*> seen_aliases_;
  std::size_t followed_ = 0;
  clang::Decl* current_ = nullptr;
  llvm::DenseSet<const Part*> kept_;
};

}  // namespace cushrink
