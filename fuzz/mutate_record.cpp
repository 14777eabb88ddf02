// Mutates a stored record, which is a line of text and then CBOR. Changing its bytes blindly would seldom get past
// the CBOR reader, so most changes are to one value.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "support/cbor.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace {

using nlohmann::json;

template <typename Bytes>
void mutate_bytes(Bytes& bytes) {
  const std::size_t size = bytes.size();
  bytes.resize(size + 16);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), size, bytes.size()));
}

void mutate(json& value, std::mt19937& random) {
  if (value.is_structured() && !value.empty() && random() % 8 != 0) {
    const auto part = std::next(value.begin(), static_cast<long>(random() % value.size()));
    if (random() % 16 != 0) return mutate(*part, random);
    value.erase(part);
  } else if (value.is_string() && random() % 8 != 0) {
    mutate_bytes(value.get_ref<std::string&>());
  } else if (value.is_binary() && random() % 8 != 0) {
    mutate_bytes(value.get_binary());
  } else if (value.is_array() && !value.empty() && random() % 2 == 0) {
    value.push_back(json(value.front()));
  } else {
    const json choices[] = {0,   1,    -1, random() % 64, random(), ~0U, ~0ULL, 1ULL << 40,
                            0.5, true, "", json::array(), nullptr};
    value = choices[random() % std::size(choices)];
  }
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed) {
  std::mt19937 random(seed);
  std::uint8_t* const body = std::min(std::find(data, data + size, '\n') + 1, data + size);
  json record = cushrink::read_cbor({reinterpret_cast<const char*>(body), reinterpret_cast<const char*>(data + size)});
  if (record.is_discarded() || random() % 8 == 0) return LLVMFuzzerMutate(data, size, room);
  mutate(record, random);
  const std::vector<std::uint8_t> bytes = json::to_cbor(record);
  if (bytes.size() > room - (body - data)) return size;
  return std::ranges::copy(bytes, body).out - data;
}
