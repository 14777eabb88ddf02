#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/Mangle.h>

#include <algorithm>

#include "source/clang/flatten/flattener.h"
#include "source/clang/requests.h"
#include "source/clang/slice/file.h"
#include "source/clang/slice/lambda.h"
#include "source/clang/slice/types.h"
#include "source/kept_regions.h"
#include "source/slice_plan.h"
#include "source/symbol_name.h"
#include "support/wire.h"

namespace cushrink {
namespace {

using clang::FunctionDecl;
using llvm::dyn_cast;

// The device functions that the file defines, with each instantiation of its templates.
class DeviceFunctions final : public clang::DynamicRecursiveASTVisitor {
 public:
  explicit DeviceFunctions(std::span<const Part> parts) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
    for (const Part& part : parts) {
      for (clang::Decl* declaration : part.declarations) TraverseDecl(declaration);
    }
  }

  bool VisitFunctionDecl(FunctionDecl* function) override {
    if (runs_on_device(*function) && function->doesThisDeclarationHaveABody() && !function->isDependentContext() &&
        !function->isInvalidDecl()) {
      found.insert(function);
    }
    return true;
  }

  llvm::SetVector<FunctionDecl*> found;
};

// Where the declaration around the offset ends, in its namespace.
std::uint32_t end_of_declaration(std::span<const Part> parts, std::uint32_t offset) {
  const auto part = std::ranges::find_if(parts, [&](const Part& other) { return other.range.end > offset; });
  if (part == parts.end()) return offset;
  const bool is_namespace = llvm::isa<clang::NamespaceDecl>(part->declarations.front());
  return is_namespace ? end_of_declaration(part->parts, offset) : part->range.end;
}

void insert_among_removals(Edit& edit, std::uint32_t offset, const Snippet& text) {
  const auto around = std::ranges::find_if(
      edit.replacements, [&](const Replacement& removal) { return removal.range.contains({offset, offset}); });
  if (around == edit.replacements.end()) {
    edit += Edit::insert(offset, Snippet("\n") + text);
  } else {
    around->text += text;
  }
}

// The edit that leaves what `reach` holds, and turns the lambdas of host code among it into functors.
std::optional<Edit> cut(const File& file, Reach& reach) {
  reach.settle();
  std::multimap<std::uint32_t, clang::CXXRecordDecl*> closures;
  for (clang::Decl* declaration : reach.declarations()) {
    auto* closure = dyn_cast<clang::CXXRecordDecl>(declaration);
    if (!closure || !is_host_closure(*closure) || closure->isDependentContext() || reach.keeps(*closure)) continue;
    name_closure(*closure);
    closures.emplace(*main_file_offset(file.context, closure->getLocation()), closure);
  }
  std::vector<Functor> functors;
  for (const auto& [offset, closure] : closures) {
    auto functor = write_functor(*closure, file.blank, reach);
    if (!functor) return {};
    reach.add_namespaces_around(offset);
    reach.note_copy(functor->copied);
    functors.push_back(std::move(*functor));
  }
  Edit edit = reach.settle().removals();
  for (const Functor& functor : functors) {
    insert_among_removals(edit, end_of_declaration(file.parts, functor.copied.begin), functor.definition);
  }
  return edit;
}

std::vector<NamedValue> parameters_of(const FunctionDecl& function, TypeTable& types) {
  std::vector<NamedValue> parameters;
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    std::string name = parameter->getNameAsString();
    if (name.empty() || std::ranges::count(parameters, name, &NamedValue::name) > 0) {
      name = (name.empty() ? "argument" : name) + std::to_string(parameters.size());
    }
    const clang::QualType type = parameter->getType();
    const bool is_output = type->isLValueReferenceType() && !type.getNonReferenceType().isConstQualified();
    parameters.push_back({std::move(name), types.add(type), is_output});
  }
  return parameters;
}

bool is_device_state(const clang::VarDecl& variable) {
  const bool on_device = variable.hasAttr<clang::CUDADeviceAttr>() || variable.hasAttr<clang::CUDAConstantAttr>();
  return on_device && variable.isFileVarDecl() && !variable.isTemplated() && variable.isThisDeclarationADefinition() &&
         !variable.hasAttr<clang::CUDASharedAttr>() && !variable.getType().isConstant(variable.getASTContext());
}

std::vector<DeviceVariable> variables_of(const File& file, const Reach& reach, TypeTable& types) {
  std::vector<DeviceVariable> variables;
  for (const clang::Decl* declaration : reach.declarations()) {
    const auto* variable = dyn_cast<clang::VarDecl>(declaration);
    if (!variable || !is_device_state(*variable)) continue;
    const auto name = last_token_offset(file.context, variable->getLocation());
    if (name)
      variables.push_back({spell(*variable), types.add(variable->getType()), file.blank.initialiser_after(*name)});
  }
  return variables;
}

std::optional<SlicePlan> plan(const File& file, FunctionDecl& entry) {
  Reach reach(file.context, file.parts, file.blank);
  reach.add(&entry);
  for (const Range region : kept_regions(file.text)) reach.add_region(region);
  const auto edit = cut(file, reach);
  const auto is_main = [](const clang::Decl* other) {
    return other->getAsFunction() && other->getAsFunction()->isMain();
  };
  if (!edit || std::ranges::any_of(reach.declarations(), is_main)) return {};

  TypeTable types(file.context, reach);
  SlicePlan slice{.name = spell(entry), .parameters = parameters_of(entry, types)};
  slice.variables = variables_of(file, reach, types);
  if (const auto* call = dyn_cast<clang::CXXMethodDecl>(&entry)) {
    const clang::QualType functor = file.context.getCanonicalTagType(call->getParent());
    slice.name = spell(file.context, functor);
    slice.self = types.add(functor);
    slice.result = types.add(call->getReturnType());
  }
  slice.types = types.types();
  for (const Replacement& change : edit->replacements) slice.cuts.push_back({change.range, change.text.pieces});
  return slice;
}

// The compilers mangle some dependent parameter types differently, so a name that is unique without them will do.
std::vector<FunctionDecl*> find_kernel(const File& file, const std::string& mangled) {
  clang::ASTNameGenerator mangler(file.context);
  std::vector<FunctionDecl*> namesakes;
  const DeviceFunctions functions(file.parts);
  for (FunctionDecl* function : functions.found) {
    if (!function->hasAttr<clang::CUDAGlobalAttr>()) continue;
    const std::string symbol = mangler.getName(function);
    if (readable_name(symbol) == readable_name(mangled)) return {function};
    if (name_without_parameters(symbol) == name_without_parameters(mangled)) namesakes.push_back(function);
  }
  if (namesakes.size() > 1) namesakes.clear();
  return namesakes;
}

std::vector<FunctionDecl*> find_functors(const File& file) {
  std::vector<FunctionDecl*> calls;
  const DeviceFunctions functions(file.parts);
  for (FunctionDecl* function : functions.found) {
    const auto* call = dyn_cast<clang::CXXMethodDecl>(function);
    if (!call || call->getOverloadedOperator() != clang::OO_Call || !call->isReferenced()) continue;
    if (!call->getParentFunctionOrMethod() || is_host_closure(*call->getParent())) calls.push_back(function);
  }
  return calls;
}

template <typename Find>
std::string plan_slices(const ClangRequest& request, Find find) {
  std::vector<SlicePlan> plans;
  read_file_for_slicing({request.text, request.dialect}, [&](const File& file) {
    plans.clear();
    for (FunctionDecl* entry : find(file)) {
      if (auto planned = plan(file, *entry)) plans.push_back(std::move(*planned));
    }
  });
  return wire::encode(plans);
}

}  // namespace

std::optional<std::string> answer_slice_kernel(const ClangRequest& request) {
  return plan_slices(request, [&](const File& file) { return find_kernel(file, request.argument); });
}

std::optional<std::string> answer_flatten_kernel(const ClangRequest& request) {
  std::optional<std::string> text;
  read_file_for_slicing({request.text, request.dialect}, [&](const File& file) {
    const DeviceFunctions functions(file.parts);
    for (const FunctionDecl* function : functions.found) {
      if (function->hasAttr<clang::CUDAGlobalAttr>()) text = Flattener(file.context).kernel(*function);
    }
  });
  return text;
}

std::optional<std::string> answer_slice_functors(const ClangRequest& request) {
  return plan_slices(request, find_functors);
}

}  // namespace cushrink
