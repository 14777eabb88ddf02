#include "source/clang/slice/file.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>

namespace cushrink {
namespace {

class SkippedBranches final : public clang::PPCallbacks {
 public:
  SkippedBranches(const clang::SourceManager& files, std::vector<Range>& found) : files_(files), found_(found) {}

  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation /*endif*/) override {
    if (!files_.isWrittenInMainFile(range.getBegin())) return;
    found_.push_back({files_.getFileOffset(range.getBegin()), files_.getFileOffset(range.getEnd())});
  }

 private:
  const clang::SourceManager& files_;
  std::vector<Range>& found_;
};

struct FileConsumer final : clang::ASTConsumer {
  FileConsumer(const std::string& source, const std::function<void(const File&)>& user) : text(source), use(user) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    File file{context, text, Selection(text, skipped)};
    file.parts = outline(context, file.blank);
    use(file);
  }

  const std::string& text;
  const std::function<void(const File&)>& use;
  std::vector<Range> skipped;
};

class FileAction final : public clang::ASTFrontendAction {
 public:
  explicit FileAction(std::unique_ptr<FileConsumer> consumer) : consumer_(std::move(consumer)) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*name*/) override {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<SkippedBranches>(compiler.getSourceManager(), consumer_->skipped));
    return std::move(consumer_);
  }

  std::unique_ptr<FileConsumer> consumer_;
};

}  // namespace

void read_file_for_slicing(const Reading& reading, const std::function<void(const File&)>& use) {
  read_leniently([&] { return std::make_unique<FileAction>(std::make_unique<FileConsumer>(reading.text, use)); },
                 reading);
}

}  // namespace cushrink
