#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "source/clang/flatten/flattener.h"
#include "source/clang/slice/outline.h"
#include "source/flatten.h"

namespace cushrink {
namespace {

using llvm::dyn_cast;
using llvm::isa;

// What these wrap means the same.
const clang::Expr* unwrapped(const clang::Expr& expression) {
  if (const auto* paren = dyn_cast<clang::ParenExpr>(&expression)) return paren->getSubExpr();
  if (const auto* whole = dyn_cast<clang::FullExpr>(&expression)) return whole->getSubExpr();
  if (const auto* bound = dyn_cast<clang::CXXBindTemporaryExpr>(&expression)) return bound->getSubExpr();
  if (const auto* temporary = dyn_cast<clang::MaterializeTemporaryExpr>(&expression)) return temporary->getSubExpr();
  if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(&expression)) return argument->getExpr();
  if (const auto* member = dyn_cast<clang::CXXDefaultInitExpr>(&expression)) return member->getExpr();
  if (const auto* given = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(&expression)) return given->getReplacement();
  if (const auto* rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(&expression))
    return rewritten->getSemanticForm();
  if (const auto* name = dyn_cast<clang::PredefinedExpr>(&expression)) return name->getFunctionName();
  const auto* list = dyn_cast<clang::InitListExpr>(&expression);
  return list && list->isTransparent() ? list->getInit(0) : nullptr;
}

const clang::FieldDecl* field_capturing(const clang::FunctionDecl& function, const clang::ValueDecl* variable) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  if (!method || !method->getParent()->isLambda()) return nullptr;
  llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> fields;
  clang::FieldDecl* of_this = nullptr;
  method->getParent()->getCaptureFields(fields, of_this);
  return variable ? fields.lookup(variable) : of_this;
}

}  // namespace

std::string Flattener::mark(clang::SourceLocation location) const {
  const std::optional<std::uint32_t> offset = main_file_offset(context_, location);
  return fmt::format("{0}{1}{0}", origin_mark, offset ? std::to_string(*offset) : "");
}

std::optional<std::string> Flattener::constant(const clang::Expr& expression) {
  const clang::QualType type = expression.getType();
  clang::Expr::EvalResult result;
  if (expression.containsErrors() || (!type->isArithmeticType() && !type->isEnumeralType()) ||
      !expression.EvaluateAsRValue(result, context_) || result.HasSideEffects) {
    return {};
  }
  const std::string spelled = declare(type.getUnqualifiedType());
  std::string number;
  if (result.Val.isInt()) {
    if (spelled == "bool") return result.Val.getInt().isZero() ? "false" : "true";
    static const std::map<std::string, std::string> suffixes{
        {"int", ""}, {"unsigned int", "u"}, {"long", "l"}, {"unsigned long", "ul"}};
    number = llvm::toString(result.Val.getInt(), 10);
    number = suffixes.contains(spelled) ? number + suffixes.at(spelled) : fmt::format("({}){}", spelled, number);
  } else if (result.Val.isFloat() && (spelled == "float" || spelled == "double")) {
    const llvm::APFloat& value = result.Val.getFloat();
    const std::uint64_t bits = value.bitcastToAPInt().getZExtValue();
    if (!value.isFinite())
      return fmt::format("__{}_as_{}({:#x})", spelled == "float" ? "uint" : "longlong", spelled, bits);
    number = spelled == "float" ? fmt::format("{:#}f", value.convertToFloat())
                                : fmt::format("{:#}", value.convertToDouble());
  } else {
    return {};
  }
  return std::isdigit(number.front()) != 0 ? number : "(" + number + ")";
}

// A temporary, as a place.
std::string Flattener::held(const std::string& value) {
  if (holder_.empty()) {
    holder_ = fresh_name("held", global_names_);
    output_ += fmt::format("{}template <class T> __device__ T &{}(const T &value) {{ return (T &)value; }}\n", mark({}),
                           holder_);
  }
  return fmt::format("{}({})", holder_, value);
}

// A field that is a reference becomes a pointer.
std::string Flattener::stored(clang::QualType field, const clang::Expr* value) {
  return field->isReferenceType() ? "&" + text(value, Use::place) : text(value);
}

std::string Flattener::field_of(const std::string& object, const clang::FieldDecl& field) {
  const auto& record = *llvm::cast<clang::CXXRecordDecl>(field.getParent());
  const std::string name = is_foreign(record) ? field.getNameAsString() : member_name(record, field);
  if (name.empty() && is_foreign(record)) return object;
  if (name.empty()) return fmt::format("(({} &){})", declare(field.getType()), object);
  return field.getType()->isReferenceType() ? fmt::format("(*{}.{})", object, name) : object + "." + name;
}

std::string Flattener::pointee(const clang::Expr* pointer, Use use) {
  pointer = pointer->IgnoreParens();
  complete(pointer->getType()->getPointeeType());
  if (isa<clang::CXXThisExpr>(pointer)) {
    const clang::FieldDecl* outer = field_capturing(*frame_.function, nullptr);
    if (!outer) return self(use);
    return outer->getType()->isPointerType() ? "(*" + field_of(self(Use::value), *outer) + ")"
                                             : field_of(self(use), *outer);
  }
  if (const auto* conversion = dyn_cast<clang::CastExpr>(pointer)) {
    if (conversion->getCastKind() == clang::CK_NoOp) return pointee(conversion->getSubExpr(), use);
    if (!conversion->path_empty()) return base_of(*conversion, pointee(conversion->getSubExpr(), Use::place));
  }
  return "(*" + text(pointer) + ")";
}

// Follows a conversion between a class and its base, either way.
std::string Flattener::base_of(const clang::CastExpr& conversion, std::string object) {
  const bool descends = conversion.getCastKind() == clang::CK_BaseToDerived;
  const auto record_of = [](clang::QualType type) {
    return (type->isPointerType() ? type->getPointeeType() : type)->getAsCXXRecordDecl();
  };
  const clang::CXXRecordDecl* target = record_of(conversion.getType());
  const clang::CXXRecordDecl* record = descends ? target : record_of(conversion.getSubExpr()->getType());
  const std::string type = declare(context_.getCanonicalTagType(target));
  complete(context_.getCanonicalTagType(target));
  std::int64_t offset = 0;
  std::string path;
  bool is_member = !descends && !is_foreign(*record);
  for (const clang::CXXBaseSpecifier* step : conversion.path()) {
    const clang::CXXRecordDecl* base = step->getType()->getAsCXXRecordDecl();
    if (step->isVirtual()) throw NoPlainForm();
    offset += context_.getASTRecordLayout(record).getBaseClassOffset(base).getQuantity();
    is_member = is_member && !is_foreign(*record) && !base->isEmpty();
    if (is_member) path += "." + member_name(*record, *base);
    record = base;
  }
  if (is_member) return object + path;
  if (offset == 0) return fmt::format("(({} &){})", type, object);
  return fmt::format("(*({} *)((char *)&{} {} {}))", type, object, descends ? '-' : '+', offset);
}

std::string Flattener::reference(const clang::DeclRefExpr& name, Use use) {
  const clang::ValueDecl* named = name.getDecl();
  if (const clang::FieldDecl* field = frame_.function ? field_capturing(*frame_.function, named) : nullptr)
    return field_of(self(field->getType()->isReferenceType() ? Use::value : use), *field);
  if (const auto local = frame_.locals.find(named); local != frame_.locals.end()) return local->second;
  if (const auto* part = dyn_cast<clang::BindingDecl>(named)) return text(part->getBinding(), use);
  if (const auto* given = dyn_cast<clang::ParmVarDecl>(named); given && given->getDeclContext() == frame_.function) {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(frame_.function);
    const bool has_self = method && method->isInstance() && frame_.constructed.empty();
    return parameter(given->getFunctionScopeIndex() + (has_self ? 1 : 0), use);
  }
  const auto* variable = dyn_cast<clang::VarDecl>(named);
  if (!variable) throw NoPlainForm();
  if (const std::optional<std::string> known = constant(name)) return held(*known);
  const bool is_value = variable->isConstexpr() && !variable->getType()->isArrayType() && variable->hasInit();
  if (is_value && !is_foreign(*variable)) return text(variable->getInit(), use);
  if (variable->hasLocalStorage() && !variable->hasAttr<clang::CUDASharedAttr>()) throw NoPlainForm();
  return global(*variable);
}

std::string Flattener::cast(const clang::CastExpr& conversion, Use use) {
  const clang::Expr* from = conversion.getSubExpr();
  const clang::QualType type = conversion.getType();
  if (!conversion.path_empty()) {
    if (type->isPointerType()) return "(&" + pointee(&conversion, Use::place) + ")";
    const bool is_member =
        conversion.getCastKind() != clang::CK_BaseToDerived && !type->getAsCXXRecordDecl()->isEmpty();
    return base_of(conversion, text(from, is_member ? use : Use::place));
  }
  switch (conversion.getCastKind()) {
    case clang::CK_ArrayToPointerDecay:
      return isa<clang::StringLiteral, clang::PredefinedExpr>(from->IgnoreParens()) ? "((char *)" + text(from) + ")"
                                                                                    : text(from, Use::place);
    case clang::CK_NoOp:
      if (type->isPointerType() && declare(type) != declare(from->getType())) break;
      if (conversion.isGLValue() && type.isVolatileQualified() != from->getType().isVolatileQualified()) break;
      return text(from, use);
    case clang::CK_LValueToRValue:
    case clang::CK_UserDefinedConversion:
    case clang::CK_ConstructorConversion:
    case clang::CK_ToVoid:
      return text(from, use);
    default:
      break;
  }
  if (conversion.isGLValue())
    return fmt::format("(({}){})", declare(context_.getLValueReferenceType(type)), text(from, Use::place));
  const std::string spelled = declare(type.getUnqualifiedType());
  return spelled == declare(from->getType().getUnqualifiedType()) ? text(from)
                                                                  : fmt::format("(({}){})", spelled, text(from));
}

std::string Flattener::operation(const clang::Expr& expression, Use use) {
  const auto operand = [&](const clang::Expr* one, bool is_changed) {
    if (one->getType()->isPointerType() && one->getType()->getPointeeType()->isRecordType() &&
        !one->getType()->getPointeeType()->isIncompleteType() && expression.getType()->isPointerType() &&
        !isa<clang::ConditionalOperator>(expression))
      complete(one->getType()->getPointeeType());
    return text(one, is_changed ? Use::place : Use::value);
  };
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression)) {
    if (unary->getOpcode() == clang::UO_Deref) return pointee(unary->getSubExpr(), use);
    if (unary->getOpcode() == clang::UO_Extension) return text(unary->getSubExpr(), use);
    const bool changes = unary->isIncrementDecrementOp();
    const std::string sign =
        (changes ? std::string(1, effect_mark) : "") + clang::UnaryOperator::getOpcodeStr(unary->getOpcode()).str();
    const std::string inner = operand(unary->getSubExpr(), changes || unary->getOpcode() == clang::UO_AddrOf);
    return "(" + (unary->isPostfix() ? inner + sign : sign + inner) + ")";
  }
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(&expression)) {
    if (binary->isPtrMemOp()) throw NoPlainForm();
    const std::string left = operand(binary->getLHS(), binary->isAssignmentOp());
    std::string right = operand(binary->getRHS(), binary->isCommaOp() && use == Use::place);
    if (binary->isCommaOp() && left.find(effect_mark) == std::string::npos) return right;
    return fmt::format("({} {}{}{} {})", left, mark(binary->getOperatorLoc()),
                       binary->isAssignmentOp() ? std::string(1, effect_mark) : "", binary->getOpcodeStr().str(),
                       right);
  }
  const auto& choice = llvm::cast<clang::ConditionalOperator>(expression);
  if (const std::optional<std::string> known = constant(*choice.getCond()))
    return text(*known == "true" ? choice.getTrueExpr() : choice.getFalseExpr(), use);
  const char* conversion = choice.getType()->isVoidType() ? "(void)" : "";
  return fmt::format("({0} ? {1}{2} : {1}{3})", text(choice.getCond()), conversion, text(choice.getTrueExpr(), use),
                     text(choice.getFalseExpr(), use));
}

std::string Flattener::aggregate(const clang::InitListExpr& list) {
  const clang::CXXRecordDecl* record = list.getType()->getAsCXXRecordDecl();
  if (!record || is_foreign(*record)) {
    Lines parts;
    for (const clang::Expr* part : list.inits()) parts.push_back(text(part));
    if (list.getType()->isScalarType())
      return parts.empty() ? fmt::format("(({})0)", declare(list.getType())) : parts.front();
    return fmt::format("{}{{{}}}", record ? declare(list.getType()) : "", fmt::join(parts, ", "));
  }
  std::map<const clang::Decl*, std::string> values;
  unsigned next = 0;
  for (const clang::CXXBaseSpecifier& base : record->bases())
    values[base.getType()->getAsCXXRecordDecl()] = text(list.getInit(next++));
  for (const clang::FieldDecl* field : record->fields()) {
    const bool is_given = !record->isUnion() || field == list.getInitializedFieldInUnion();
    if (is_given && next < list.getNumInits()) values[field] = stored(field->getType(), list.getInit(next++));
  }
  return initialiser(*record, values);
}

std::string Flattener::unfolded(const clang::Expr& expression, Use use) {
  if (const clang::Expr* inner = unwrapped(expression)) return text(inner, use);
  const clang::QualType type = expression.getType();
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(&expression)) return reference(*name, use);
  if (const auto* conversion = dyn_cast<clang::CastExpr>(&expression)) return cast(*conversion, use);
  if (const auto* called = dyn_cast<clang::CallExpr>(&expression)) return call(*called, use);
  if (const auto* constructed = dyn_cast<clang::CXXConstructExpr>(&expression)) return construction(*constructed);
  if (const auto* list = dyn_cast<clang::InitListExpr>(&expression)) return aggregate(*list);
  if (isa<clang::UnaryOperator, clang::BinaryOperator, clang::ConditionalOperator>(expression))
    return operation(expression, use);
  if (isa<clang::CXXThisExpr>(expression)) return "(&" + pointee(&expression, Use::place) + ")";
  if (isa<clang::CXXNullPtrLiteralExpr, clang::GNUNullExpr>(expression)) return "0";
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&expression)) {
    complete(type);
    return fmt::format("{}[{}]", text(element->getBase()), text(element->getIdx()));
  }
  if (const auto* member = dyn_cast<clang::MemberExpr>(&expression)) {
    if (const auto* variable = dyn_cast<clang::VarDecl>(member->getMemberDecl())) return global(*variable);
    const auto* field = dyn_cast<clang::FieldDecl>(member->getMemberDecl());
    if (!field) throw NoPlainForm();
    const Use of_object = field->isZeroSize(context_) ? Use::place : use;
    return field_of(member->isArrow() ? pointee(member->getBase(), of_object) : text(member->getBase(), of_object),
                    *field);
  }
  if (const auto* lambda = dyn_cast<clang::LambdaExpr>(&expression)) {
    std::map<const clang::Decl*, std::string> values;
    for (const auto& [field, value] : llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
      values[field] = stored(field->getType(), value);
    return initialiser(*lambda->getLambdaClass(), values);
  }
  if (const auto* inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(&expression)) {
    std::vector<std::function<std::string(Use)>> arguments;
    arguments.reserve(frame_.function->getNumParams());
    for (std::size_t i = 0; i < frame_.function->getNumParams(); i++)
      arguments.emplace_back([this, i](Use wanted) { return parameter(i, wanted); });
    return call(*inherited->getConstructor(), arguments, Use::value);
  }
  if (const auto* placed = dyn_cast<clang::CXXNewExpr>(&expression);
      placed && placed->getNumPlacementArgs() == 1 && !placed->isArray()) {
    std::string address = fmt::format("(({}){})", declare(type), text(placed->getPlacementArg(0)));
    if (!placed->hasInitializer()) return address;
    return fmt::format("(&(*{} {}= {}))", address, effect_mark, text(placed->getInitializer()));
  }
  if (isa<clang::ImplicitValueInitExpr, clang::CXXScalarValueInitExpr>(expression)) {
    complete(type);
    if (type->isScalarType() || type->isVoidType()) return fmt::format("(({})0)", declare(type));
    return (type->isArrayType() ? "" : declare(type)) + "{}";
  }
  // Clang has threadIdx.x as a property.
  if (!isa<clang::StringLiteral, clang::PseudoObjectExpr>(expression)) throw NoPlainForm();
  std::string written;
  llvm::raw_string_ostream out(written);
  expression.printPretty(out, nullptr, context_.getPrintingPolicy());
  return written;
}

std::string Flattener::text(const clang::Expr* expression, Use use) {
  if (expression->isPRValue() && use == Use::place) {
    if (expression->getType()->isArrayType()) throw NoPlainForm();
    return held(text(expression));
  }
  std::optional<std::string> known = use == Use::value ? constant(*expression) : std::nullopt;
  if (known) return std::move(*known);
  const bool names_something = isa<clang::DeclRefExpr, clang::CallExpr>(expression);
  return (names_something ? mark(expression->getBeginLoc()) : "") + unfolded(*expression, use);
}

}  // namespace cushrink
