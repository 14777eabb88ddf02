#include "oracle/subjects/compilation/pruned_headers.h"

#include <algorithm>
#include <memory>
#include <mutex>

#include "source/unmentioned.h"
#include "support/files.h"
#include "support/text.h"

namespace cushrink::compilation {
namespace {

constexpr std::string_view names_of_cuda =
    "dim3 uint3 threadIdx blockIdx blockDim gridDim warpSize cudaStream_t __cudaPushCallConfiguration size_t\n";
constexpr std::string_view names_of_cxx = R"(initializer_list type_info align_val_t tuple_size tuple_element get begin
  end strong_ordering weak_ordering partial_ordering less greater equal equivalent unordered
)";

// cudafe++ clears over 100 MB for constant expressions, which takes half its time in small pages.
constexpr std::pair huge_pages{"GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864"};

struct Headers {
  std::string macros;
  std::string declarations;
};

std::string without_unmentioned(const std::string& declarations, const std::string& code) {
  const std::vector<Token> tokens = tokenize(declarations);
  std::vector<Range> unused = unmentioned_declarations(Outline(tokens, Language::cuda), tokenize(code));
  std::ranges::sort(unused);
  std::string kept;
  std::size_t done = 0;
  for (const Range range : unused) {
    if (range.begin < done) continue;
    kept.append(declarations, done, range.begin - done);
    done = range.end;
  }
  return kept.append(declarations, done);
}

// The lines that include a header, and the others.
std::pair<std::string, std::string> split_off_includes(std::string_view text) {
  std::pair<std::string, std::string> parts;
  for (const std::string_view line : lines_of(text)) {
    const std::size_t mark = line.find_first_not_of(" \t");
    const std::size_t word = line.find_first_not_of("# \t");
    const bool includes = word != line.npos && line[mark] == '#' && line.substr(word).starts_with("include");
    (includes ? parts.first : parts.second).append(line) += '\n';
  }
  return parts;
}

class PrunedFrontEnd {
 public:
  PrunedFrontEnd(Plan plan, Seconds time_limit, const std::string& model, ImpliedNames implied)
      : plan_(std::move(plan)), time_limit_(time_limit), front_end_(plan_.steps.back()), names_(names_of_cuda) {
    for (const Step& step : plan_.steps) {
      if (step.stage == "preprocessor") preprocessor_ = step;
    }
    // Some versions take that file from the device side.
    if (!contains_any(front_end_.line, {"--gen_module_id_file"})) front_end_.line += " --gen_module_id_file";
    roomy_plan_ = plan_;
    roomy_plan_.environment.insert(huge_pages);
    if (implied == ImpliedNames::of_cxx_too) names_ += names_of_cxx;
    std::string code;
    if (headers_of(model, code)) names_ += code;
  }

  std::optional<CompilerFailure> run(const std::string& text) {
    CompilerFailure unreadable{CompilerFailure::Kind::refusal, "preprocessor"};
    std::string code;
    const std::shared_ptr<const Headers> headers = headers_of(text, code);
    if (!headers) return unreadable;
    const ScratchFolder folder;
    Step own_lines = preprocessor_;
    if (const std::size_t at = own_lines.line.find(runtime_header); at != std::string::npos)
      own_lines.line.erase(at, runtime_header.size());
    const std::optional<std::string> own =
        preprocess(own_lines, headers->macros + split_off_includes(text).second, folder);
    if (!own) return unreadable;
    write_file(output_in(folder), headers->declarations + *own);
    const ProcessResult result = roomy_plan_.run_step(front_end_, folder.path(), time_limit_);
    return result.succeeded() ? std::nullopt : std::optional(CompilerFailure::of(front_end_.stage, result));
  }

 private:
  fs::path output_in(const ScratchFolder& folder) const { return folder / shell_split(preprocessor_.line).back(); }

  std::optional<std::string> preprocess(const Step& step, const std::string& text, const ScratchFolder& folder) const {
    write_file(folder / plan_.file_name, text);
    if (!plan_.run_step(step, folder.path(), time_limit_).succeeded()) return {};
    return read_file(output_in(folder));
  }

  // Null if the preprocessor refuses the text. If it has to run, `code` gets what it made of the text's own lines.
  std::shared_ptr<const Headers> headers_of(const std::string& text, std::string& code) {
    const std::string includes = split_off_includes(text).first;
    if (const std::lock_guard lock(mutex_); known_.contains(includes)) return known_.at(includes);
    const std::optional<std::string> output =
        preprocess({preprocessor_.stage, preprocessor_.line + " -dD"}, text, ScratchFolder());
    if (!output) return nullptr;
    Headers headers;
    bool is_own = false;
    bool is_built_in = false;
    for (const std::string_view line : lines_of(*output)) {
      if (line.starts_with("# ")) {
        is_own = contains_any(line, {'"' + plan_.file_name + '"'});
        is_built_in = contains_any(line, {"\"<"});
      } else if (!line.empty() && !is_built_in) {
        const bool is_macro = line.starts_with("#define ") || line.starts_with("#undef ");
        (is_own ? code : is_macro ? headers.macros : headers.declarations).append(line) += '\n';
      }
    }
    headers.declarations = without_unmentioned(headers.declarations, names_ + code);
    const std::lock_guard lock(mutex_);
    return known_[includes] = std::make_shared<const Headers>(std::move(headers));
  }

  Plan plan_;
  Plan roomy_plan_;
  Seconds time_limit_;
  Step preprocessor_;
  Step front_end_;
  std::string names_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Headers>> known_;  // By the lines that include them.
};

}  // namespace

Route past_unused_declarations(Plan plan, Seconds time_limit, const std::string& model, ImpliedNames implied) {
  const auto front_end = std::make_shared<PrunedFrontEnd>(std::move(plan), time_limit, model, implied);
  return [front_end](const std::string& text) { return front_end->run(text); };
}

}  // namespace cushrink::compilation
