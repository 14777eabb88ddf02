#include "reducer/job/checkpoint.h"

#include <fmt/format.h>

#include "reducer/job/folder.h"
#include "reducer/job/migration.h"
#include "support/cbor.h"
#include "support/errors.h"
#include "support/stored.h"

namespace cushrink {

CUSHRINK_STORED(Origin, file, line)
CUSHRINK_STORED(JobOptions, inputs, settings, removed_passes, finding)

namespace {

// The file is a line "cushrink checkpoint FORMAT CHECKSUM", then CBOR.
constexpr std::string_view magic = "cushrink checkpoint ";
constexpr int checkpoint_format = 2;

std::string header_of(std::string_view body, int format = checkpoint_format) {
  return fmt::format("{}{} {:016x}\n", magic, format, stable_hash(body));
}

// Names each stored field once, for both directions.
template <typename AnyRecord, typename Visit>
void for_each_field(AnyRecord& job, Visit visit) {
  visit("options", job.options);
  visit("stage", job.progress.stage);
  visit("tokens_before", job.progress.before.tokens);
  visit("lines_before", job.progress.before.lines);
  visit("tokens", job.progress.now.tokens);
  visit("lines", job.progress.now.lines);
  visit("candidates", job.progress.candidates);
  visit("candidates_per_second", job.progress.candidates_per_second);
  visit("pass", job.progress.pass);
  visit("seconds", job.progress.seconds);
  visit("report", job.report);
  visit("subject", job.subject);
  visit("settings", job.settings);
  visit("original", job.original);
  visit("diagnosed", job.diagnosed);
  visit("examination_seconds", job.examination_seconds);
  visit("history_bytes", job.history_bytes);
}

// Nothing if the file is missing or damaged.
std::optional<Checkpoint> read_checkpoint(const fs::path& path) try {
  if (!fs::is_regular_file(path)) return {};
  const std::string bytes = read_file(path);
  const std::size_t header_end = bytes.find('\n');
  if (!bytes.starts_with(magic) || header_end == std::string::npos) return {};
  const int format = bytes.starts_with(fmt::format("{}1 ", magic)) ? 1 : checkpoint_format;
  if (!bytes.starts_with(fmt::format("{}{} ", magic, format))) {
    throw UsageError(fmt::format(
        "{} was written by another version of cushrink. Resume with that version, or reduce the reproducer beside it.",
        path.string()));
  }
  const std::string_view body = std::string_view(bytes).substr(header_end + 1);
  if (!bytes.starts_with(header_of(body, format))) return {};

  nlohmann::json json = read_cbor(body);
  if (format == 1) migrate_from_format_1(json);
  Checkpoint checkpoint;
  for_each_field(checkpoint.job, [&](const char* name, auto& field) { json.at(name).get_to(field); });
  if (json.contains("with_includes")) checkpoint.job.with_includes = json["with_includes"].get<Source>();
  json.at("search").get_to(checkpoint.search);
  return checkpoint;
} catch (const nlohmann::json::exception&) {
  return {};
}

}  // namespace

void save_checkpoint(const fs::path& folder, const JobRecord& job, const SearchState& search) {
  nlohmann::json json;
  for_each_field(job, [&](const char* name, const auto& field) { json[name] = field; });
  if (job.with_includes) json["with_includes"] = *job.with_includes;
  json["search"] = search;
  std::string body;
  nlohmann::json::to_cbor(json, body);

  // A link costs no space, and the folder is never without a checkpoint.
  std::error_code ignored;
  if (fs::exists(folder / JobFolder::checkpoint_name, ignored)) {
    fs::remove(folder / JobFolder::older_checkpoint_name, ignored);
    fs::create_hard_link(folder / JobFolder::checkpoint_name, folder / JobFolder::older_checkpoint_name, ignored);
  }
  replace_file(folder / JobFolder::checkpoint_name, header_of(body) + body);
}

Checkpoint load_checkpoint(const fs::path& folder, const std::function<void(const std::string&)>& note) {
  const fs::path last = folder / JobFolder::checkpoint_name;
  if (std::optional<Checkpoint> checkpoint = read_checkpoint(last)) return std::move(*checkpoint);
  if (std::optional<Checkpoint> checkpoint = read_checkpoint(folder / JobFolder::older_checkpoint_name)) {
    note(fmt::format("{} is damaged, so the checkpoint before it is used.", last.string()));
    return std::move(*checkpoint);
  }
  if (!fs::exists(last))
    throw UsageError(
        fmt::format("{} holds no checkpoint. Name the folder that `cushrink reduce` wrote.", folder.string()));
  throw UsageError(fmt::format(
      "{} is damaged. The reproducer beside it is the best so far: reduce that into another folder.", last.string()));
}

}  // namespace cushrink
