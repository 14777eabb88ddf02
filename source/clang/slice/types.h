#pragma once

#include <map>
#include <string>
#include <vector>

#include "source/clang/slice/reach.h"
#include "source/slice.h"

namespace cushrink {

// These write C++ that is valid at file scope.
std::string spell(const clang::ASTContext& context, clang::QualType type, const std::string& declared_name = {});
std::string spell(const clang::NamedDecl& declaration);

// Describes types as the `main` of a slice sees them.
class TypeTable {
 public:
  TypeTable(const clang::ASTContext& context, const Reach& reach) : context_(context), reach_(reach) {}

  // The type's index. A reference stands for what it refers to.
  std::size_t add(clang::QualType type);
  const std::vector<TypeLayout>& types() const { return types_; }

 private:
  TypeLayout describe(clang::QualType type);
  std::string spelling_of(clang::QualType type) const;
  bool add_members(const clang::CXXRecordDecl& record, std::size_t offset, std::vector<TypeLayout::Member>& members);
  bool is_declarable(clang::QualType type) const;

  const clang::ASTContext& context_;
  const Reach& reach_;
  std::map<std::pair<void*, std::string>, std::size_t> indices_;  // By the canonical type and the spelling.
  std::vector<TypeLayout> types_;
};

}  // namespace cushrink
