#include "reducer/search/edit_records.h"

#include <nlohmann/json.hpp>

namespace cushrink {

EditRecords::Record EditRecords::get(const EditKey& key) const {
  const auto found = records_.find(key.hash);
  return found == records_.end() ? Record{key.place} : found->second;
}

EditRecords::Record& EditRecords::operator[](const EditKey& key) {
  return records_.try_emplace(key.hash, Record{key.place}).first->second;
}

void EditRecords::add_failure(const EditKey& key, const Version& version) {
  Record& record = (*this)[key];
  ++record.failures;
  record.failed_on = version.id;
  record.tokens = version.weight.tokens;
}

void EditRecords::absorb(const EditRecords& other) { records_.insert(other.records_.begin(), other.records_.end()); }

void EditRecords::prune(const Version& one, const Version& other) {
  std::erase_if(records_, [&](const auto& entry) {
    return !one.addresses.find(entry.second.place) && !other.addresses.find(entry.second.place);
  });
}

void to_json(nlohmann::json& json, const EditRecords& records) {
  std::vector<std::uint64_t> words;
  for (const auto& [hash, record] : records.records_) {
    words.insert(words.end(), {hash, record.place, record.largest_chunk, record.failures, record.failed_on,
                               record.tokens, record.suspect});
  }
  json = words;
}

void from_json(const nlohmann::json& json, EditRecords& records) {
  constexpr std::size_t words_in_record = 7;
  for (std::size_t i = 0; i < json.size(); i += words_in_record) {
    records.records_[json.at(i)] = {json.at(i + 1), json.at(i + 2), json.at(i + 3),
                                    json.at(i + 4), json.at(i + 5), json.at(i + 6) != 0};
  }
}

}  // namespace cushrink
