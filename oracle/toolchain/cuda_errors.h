#pragma once

#include <algorithm>
#include <string_view>

// CUDA's error codes, as far as we act on them. The runtime and the driver give each the same number.
namespace cushrink::cuda_error {

inline constexpr int invalid_value = 1;
inline constexpr int invalid_configuration = 9;
inline constexpr int device_unavailable = 46;
inline constexpr int unsupported_ptx = 222;
inline constexpr int illegal_address = 700;
inline constexpr int out_of_resources = 701;
inline constexpr int failed_assertion = 710;
inline constexpr int stack_error = 714;
inline constexpr int misaligned_address = 716;
inline constexpr int launch_failure = 719;

enum class Group {
  other,
  refusal,      // The launch did not start.
  wild_access,  // A fault that a stray pointer or a damaged stack causes. Which of these it gets is chance.
  fault,        // Any other error of a running kernel.
  lost_device,  // No driver, no device, a busy or a broken one: nothing that a program causes.
};

struct Entry {
  int code;
  Group group;
  std::string_view text;
};

inline constexpr Entry table[] = {
    {invalid_value, Group::refusal, "invalid argument"},
    {invalid_configuration, Group::refusal, "invalid configuration"},
    {34, Group::lost_device, "the driver is a stub"},
    {35, Group::lost_device, "the driver is older than the runtime"},
    {device_unavailable, Group::lost_device, "the device is busy"},
    {100, Group::lost_device, "no device"},
    {209, Group::refusal, "no code for this GPU"},
    {214, Group::lost_device, "uncorrectable ECC error"},
    {unsupported_ptx, Group::lost_device, "the PTX is newer than the driver"},
    {illegal_address, Group::wild_access, "illegal address"},
    {out_of_resources, Group::refusal, "too many resources"},
    {702, Group::fault, "time-out"},
    {failed_assertion, Group::fault, "failed assertion"},
    {stack_error, Group::wild_access, "stack error"},
    {715, Group::wild_access, "illegal instruction"},
    {misaligned_address, Group::fault, "misaligned address"},
    {717, Group::wild_access, "invalid address space"},
    {718, Group::wild_access, "invalid program counter"},
    {launch_failure, Group::wild_access, "launch failure"},
    {720, Group::refusal, "too many blocks for a cooperative launch"},
    {721, Group::fault, "tensor memory left allocated"},
    {802, Group::lost_device, "the system is not ready"},
    {803, Group::lost_device, "the driver's parts do not match"},
    {804, Group::lost_device, "no forward compatibility on this device"},
    {912, Group::refusal, "invalid cluster size"},
    {999, Group::lost_device, "unknown error"},
};

constexpr Entry describe(int code) {
  const auto* const found = std::ranges::find(table, code, &Entry::code);
  return found == std::end(table) ? Entry{code, Group::other, "see cudaError_t"} : *found;
}

constexpr std::string_view text(int code) { return describe(code).text; }
constexpr bool is_wild_access(int code) { return describe(code).group == Group::wild_access; }
constexpr bool is_fault(int code) { return is_wild_access(code) || describe(code).group == Group::fault; }
constexpr bool is_lost_device(int code) { return describe(code).group == Group::lost_device; }

}  // namespace cushrink::cuda_error
