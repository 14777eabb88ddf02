#include "source/clang/slice/outline.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>

#include <algorithm>

namespace cushrink {
namespace {

using clang::Decl;
using llvm::dyn_cast;
using llvm::isa;

Decl* templated(Decl* declaration) {
  if (auto* befriending = dyn_cast<clang::FriendDecl>(declaration); befriending && befriending->getFriendDecl()) {
    declaration = befriending->getFriendDecl();
  }
  auto* generic = dyn_cast<clang::TemplateDecl>(declaration);
  return generic && generic->getTemplatedDecl() ? generic->getTemplatedDecl() : declaration;
}

bool is_written(const Decl& declaration) {
  if (declaration.isImplicit() || isa<clang::AccessSpecDecl, clang::EmptyDecl>(declaration)) return false;
  if (const auto* record = dyn_cast<clang::ClassTemplateSpecializationDecl>(&declaration)) {
    return record->isExplicitSpecialization();
  }
  const auto* variable = dyn_cast<clang::VarTemplateSpecializationDecl>(&declaration);
  return !variable || variable->isExplicitSpecialization();
}

// A member template that is defined outside its class starts with the class's parameters.
clang::SourceLocation start_of(Decl& declaration) {
  const auto* record = dyn_cast<clang::TagDecl>(templated(&declaration));
  const bool has_outer = record && record->getNumTemplateParameterLists() > 0;
  return has_outer ? record->getOuterLocStart() : declaration.getBeginLoc();
}

// The closing brace of a namespace or of `extern "C" { }`.
clang::SourceLocation end_of_scope(const Decl& declaration) {
  if (const auto* space = dyn_cast<clang::NamespaceDecl>(&declaration)) return space->getRBraceLoc();
  if (const auto* linkage = dyn_cast<clang::LinkageSpecDecl>(&declaration)) return linkage->getRBraceLoc();
  return {};
}

class Outliner {
 public:
  Outliner(const clang::ASTContext& context, const Selection& selection) : context_(context), selection_(selection) {}

  std::vector<Part> parts_of(const clang::DeclContext& scope) const {
    std::vector<Part> parts;
    for (Decl* declaration : scope.noload_decls()) {
      const auto range = is_written(*declaration) ? range_of(*declaration) : std::nullopt;
      if (!range) continue;
      Part part{.range = *range, .optional = !scope.isRecord() || is_optional_member(*declaration)};
      part.declarations.push_back(declaration);
      for (; !parts.empty() && parts.back().range.end > part.range.begin; parts.pop_back()) absorb(part, parts.back());
      parts.push_back(std::move(part));
    }
    for (Part& part : parts) divide(part);
    return parts;
  }

 private:
  static void absorb(Part& part, const Part& earlier) {
    part.range = {std::min(part.range.begin, earlier.range.begin), std::max(part.range.end, earlier.range.end)};
    part.optional &= earlier.optional;
    part.declarations.insert(part.declarations.begin(), earlier.declarations.begin(), earlier.declarations.end());
  }

  std::optional<Range> range_of(Decl& declaration) const {
    auto first = main_file_offset(context_, start_of(declaration));
    const auto last = last_token_offset(context_, declaration.getEndLoc());
    if (!first || !last) return {};
    for (const clang::Attr* attribute : templated(&declaration)->attrs()) {
      if (attribute->isImplicit() || attribute->isInherited()) continue;
      first = std::min(*first, main_file_offset(context_, attribute->getRange().getBegin()).value_or(*first));
    }
    const bool is_one_macro =
        first == main_file_offset(context_, declaration.getEndLoc()) && declaration.getEndLoc().isMacroID();
    return selection_.declaration(*first, *last, !is_one_macro && needs_semicolon(declaration));
  }

  static bool needs_semicolon(Decl& declaration) {
    if (end_of_scope(declaration).isValid()) return false;
    if (auto* linkage = dyn_cast<clang::LinkageSpecDecl>(&declaration))
      return needs_semicolon(**linkage->decls_begin());
    const auto* function = dyn_cast<clang::FunctionDecl>(templated(&declaration));
    return !function || function->isDefaulted() || !function->doesThisDeclarationHaveABody();
  }

  void divide(Part& part) const {
    Decl* outer = part.declarations.front();
    if (end_of_scope(*outer).isValid()) {
      if (part.declarations.size() > 1) return;
      part.namespace_body = body_of(*outer);
      if (part.namespace_body) part.parts = parts_of(*llvm::cast<clang::DeclContext>(outer));
      // In `namespace a::b { }` the two share their braces.
      if (part.parts.size() == 1 && !part.namespace_body->contains(part.parts.front().range)) {
        part.namespace_body.reset();
      }
    } else if (auto* record = dyn_cast<clang::CXXRecordDecl>(templated(outer))) {
      if (record->isThisDeclarationADefinition() && record->getBraceRange().getBegin().isFileID()) {
        part.parts = parts_of(*record);
      }
    }
  }

  std::optional<Range> body_of(const Decl& scope) const {
    const clang::SourceLocation start = scope.getBeginLoc();
    const std::uint32_t opener = last_token_offset(context_, start).value_or(0);
    const std::uint32_t begin =
        start.isMacroID() ? selection_.end_of_token(opener) : selection_.end_of_next("{", opener);
    const std::uint32_t end = main_file_offset(context_, end_of_scope(scope)).value_or(0);
    return begin <= end ? std::optional(Range{begin, end}) : std::nullopt;
  }

  const clang::ASTContext& context_;
  const Selection& selection_;
};

}  // namespace

std::vector<Part> outline(clang::ASTContext& context, const Selection& selection) {
  return Outliner(context, selection).parts_of(*context.getTranslationUnitDecl());
}

std::optional<std::uint32_t> main_file_offset(const clang::ASTContext& context, clang::SourceLocation location) {
  if (location.isInvalid()) return {};
  const clang::SourceManager& files = context.getSourceManager();
  const auto [file, offset] = files.getDecomposedExpansionLoc(location);
  return file == files.getMainFileID() ? std::optional(offset) : std::nullopt;
}

std::optional<std::uint32_t> last_token_offset(const clang::ASTContext& context, clang::SourceLocation location) {
  return main_file_offset(context, context.getSourceManager().getExpansionRange(location).getEnd());
}

bool is_optional_member(const Decl& declaration) {
  if (!declaration.getLexicalDeclContext() || !declaration.getLexicalDeclContext()->isRecord()) return false;
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(&declaration)) {
    return !method->isVirtual() && !(isa<clang::CXXDestructorDecl>(method) && runs_on_device(*method));
  }
  if (const auto* record = dyn_cast<clang::RecordDecl>(&declaration)) return record->getIdentifier() != nullptr;
  if (const auto* befriending = dyn_cast<clang::FriendDecl>(&declaration)) {
    return befriending->getFriendDecl() && befriending->getFriendDecl()->getAsFunction();
  }
  return isa<clang::FunctionTemplateDecl, clang::ClassTemplateDecl, clang::VarTemplateDecl, clang::VarDecl>(
      declaration);
}

bool runs_on_device(const clang::FunctionDecl& function) {
  return function.hasAttr<clang::CUDADeviceAttr>() || function.hasAttr<clang::CUDAGlobalAttr>();
}

}  // namespace cushrink
