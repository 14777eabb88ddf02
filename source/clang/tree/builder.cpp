#include "source/clang/tree/builder.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "source/clang/frontend.h"
#include "source/clang/requests.h"
#include "source/clang/tree/instances.h"
#include "source/literal.h"
#include "support/wire.h"

namespace cushrink {
namespace {

Type::Kind kind_of(const clang::Type& type) {
  if (type.isVoidType()) return Type::Kind::none;
  if (type.isEnumeralType()) return Type::Kind::enumeration;
  if (type.isBooleanType()) return Type::Kind::boolean;
  if (type.isSignedIntegerType()) return Type::Kind::signed_integer;
  if (type.isUnsignedIntegerType()) return Type::Kind::unsigned_integer;
  if (type.isRealFloatingType()) return Type::Kind::floating;
  if (type.isPointerType()) return Type::Kind::pointer;
  if (type.isArrayType()) return Type::Kind::array;
  return type.getAsCXXRecordDecl() || type.isRecordType() ? Type::Kind::record : Type::Kind::unknown;
}

std::string spelling_of(clang::QualType type, const clang::PrintingPolicy& printing) {
  if (type->isPlaceholderType() || type->isUndeducedAutoType()) return {};
  std::string spelling =
      (type->isDependentType() ? type : type.getCanonicalType()).getUnqualifiedType().getAsString(printing);
  if (spelling.find_first_of("([") != std::string::npos || spelling.find("<dependent") != std::string::npos ||
      spelling.find("type-parameter-") != std::string::npos) {
    return {};
  }
  const std::string_view verbose = "unsigned int";
  if (const std::size_t at = spelling.find(verbose); at != std::string::npos)
    spelling.replace(at, verbose.size(), "unsigned");
  return spelling;
}

bool has_size(const clang::Type& type) {
  const clang::RecordDecl* record = type.getBaseElementTypeUnsafe()->getAsRecordDecl();
  return !type.isDependentType() && !type.isIncompleteType() && !type.isUndeducedType() && !type.containsErrors() &&
         kind_of(type) != Type::Kind::unknown && type.isConstantSizeType() && !(record && record->isInvalidDecl());
}

}  // namespace

Builder::Open::Open(Builder& builder, Kind kind, Role role, Range range)
    : draft(builder.drafts_.all.emplace_back()), node(draft.node), builder_(builder), outer_flags_(builder.inherited_) {
  node.kind = kind;
  node.role = role;
  node.range = range;
  node.flags = builder.inherited_;
  draft.links.parent = std::exchange(builder.parent_, builder.drafts_.all.size() - 1);
}

Builder::Open::~Open() {
  const Flags inner = std::exchange(builder_.inherited_, outer_flags_);
  node.flags.on_device = inner.on_device;
  node.flags.on_host = inner.on_host;
  node.flags.in_template = inner.in_template;
  builder_.parent_ = draft.links.parent;
}

Builder::Builder(clang::ASTContext& context, std::string_view text)
    : context_(context), sources_(context.getSourceManager()), printing_(context.getPrintingPolicy()), extents_(text) {
  printing_.SuppressUnwrittenScope = true;
  drafts_.all.emplace_back().node.range = {0, static_cast<std::uint32_t>(text.size())};
}

Drafts Builder::run() {
  add_members(*context_.getTranslationUnitDecl());
  Instances instances(drafts_);
  // An instantiation can queue more.
  for (std::size_t next = 0; next < instantiations_.size();) {
    clang::Decl* instance = instantiations_[next++];
    add_template_arguments_taken(*instance);
    add_declaration(instance, Role::none);
    instances.merge();
  }
  return std::move(drafts_);
}

bool Builder::is_written(clang::SourceLocation location) const {
  location = sources_.getTopMacroCallerLoc(location);
  return location.isValid() && location.isFileID() && sources_.isWrittenInMainFile(location);
}

Range Builder::exact(clang::SourceRange range) const {
  if (range.isInvalid()) return {};
  const clang::CharSourceRange bytes =
      clang::Lexer::makeFileCharRange(clang::CharSourceRange::getTokenRange(range), sources_, context_.getLangOpts());
  if (bytes.isInvalid() || !sources_.isWrittenInMainFile(bytes.getBegin())) return {};
  return {sources_.getFileOffset(bytes.getBegin()), sources_.getFileOffset(bytes.getEnd())};
}

Range Builder::expanded(clang::SourceRange range) const {
  const Range found = exact(range);
  return found.empty() && range.isValid() ? exact(sources_.getExpansionRange(range).getAsRange()) : found;
}

Entity Builder::entity(const clang::Decl* declaration) const {
  if (!declaration) return 0;
  if (const auto* shadow = llvm::dyn_cast<clang::UsingShadowDecl>(declaration)) return entity(shadow->getTargetDecl());
  // An alias template lies at its `using`, and the alias at its name.
  if (const auto* alias = llvm::dyn_cast<clang::TypeAliasTemplateDecl>(declaration))
    return entity(alias->getTemplatedDecl());
  // What the compiler declares takes the place of something else.
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(declaration);
  if (declaration->isImplicit() && (!method || method->getOverloadedOperator() != clang::OO_Call)) return 0;
  return static_cast<Entity>(declaration->getLocation().getRawEncoding());
}

void Builder::set_type(Draft& draft, clang::QualType type) {
  if (type.isNull()) return;
  const clang::QualType object = type.getNonReferenceType();
  const auto [entry, is_new] = types_.try_emplace(type);
  if (is_new) {
    entry->second = {
        .kind = kind_of(*object),
        .is_const = object.isConstant(context_),
        .is_volatile = context_.getBaseElementType(object).isVolatileQualified(),
        .is_reference = type->isReferenceType(),
        .size = has_size(*object) ? static_cast<std::uint64_t>(context_.getTypeSizeInChars(object).getQuantity()) : 0,
        .spelling = spelling_of(object, printing_)};
  }
  draft.node.type = entry->second;
  draft.links.record = entity(object->getPointeeOrArrayElementType()->getAsRecordDecl());
}

std::string Builder::value_of(const clang::Expr& expression, const Type& type) const {
  const bool is_number = type.is_arithmetic() || type.kind == Type::Kind::enumeration;
  if (!is_number || type.size > 8 || expression.isValueDependent() || expression.containsErrors()) return {};
  clang::Expr::EvalResult result;
  if (!expression.EvaluateAsRValue(result, context_) || result.HasSideEffects || result.HasUndefinedBehavior) return {};
  if (result.Val.isInt()) return integer_literal(type, result.Val.getInt().extOrTrunc(64).getExtValue());
  return result.Val.isFloat() && type.size >= sizeof(float)
             ? floating_literal(type, result.Val.getFloat().convertToDouble())
             : "";
}

std::optional<std::string> answer_parse(const ClangRequest& request) {
  Drafts drafts;
  const Errors errors = with_ast({request.text, request.dialect},
                                 [&](clang::ASTContext& context) { drafts = Builder(context, request.text).run(); });
  if (drafts.all.empty()) return {};
  drafts.has_errors = errors != Errors::none;
  return wire::encode(drafts);
}

}  // namespace cushrink
