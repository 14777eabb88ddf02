#include <nlohmann/json.hpp>

#include "oracle/launch/identity.h"

// Checkpoints hold this form, with each enumerator as its number: new ones go at the end.
namespace cushrink::launch {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cure, flags, works)

void to_json(nlohmann::json& json, const Symptom& symptom) {
  json = {{"kind", symptom.kind}, {"error", symptom.error}};
  if (symptom.failing) json["failing"] = *symptom.failing;
}

void from_json(const nlohmann::json& json, Symptom& symptom) {
  symptom = {.kind = json.at("kind"), .error = json.at("error")};
  if (json.contains("failing")) symptom.failing = json.at("failing").get<Side>();
}

#define CUSHRINK_EACH_MEMBER(action)                                                                                  \
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(action, compiler, symptom, rate, cures, warnings, kept_in, findings,       \
                                           emulated, sanitized, witness, ptx_symptom, debug_end, budget, gpu_seconds, \
                                           stack_limit))

void to_json(nlohmann::json& json, const Identity& identity) {
#define CUSHRINK_WRITE(member) json[#member] = identity.member;
  CUSHRINK_EACH_MEMBER(CUSHRINK_WRITE)
  json["recursion_ends"] = identity.recursion_ends;
  if (identity.kept) json["kept"] = *identity.kept;
}

void from_json(const nlohmann::json& json, Identity& identity) {
#define CUSHRINK_READ(member) json.at(#member).get_to(identity.member);
  CUSHRINK_EACH_MEMBER(CUSHRINK_READ)
  identity.recursion_ends = json.value("recursion_ends", false);
  if (json.contains("kept")) identity.kept = json.at("kept").get<Finding>();
}

}  // namespace cushrink::launch
