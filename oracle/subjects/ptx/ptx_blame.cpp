#include "oracle/subjects/ptx/ptx_blame.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "emulator/ptx/listing.h"
#include "oracle/subjects/ptx/ptx_source.h"

namespace cushrink::ptx {
namespace {

using emulator::ListedStatement;

struct Result {
  const ListedStatement* instruction = nullptr;
  int bits = 0;
};

// 0 unless the name is that of a register of 16, 32 or 64 bits.
int bits_of(std::string_view name, const emulator::ListedFunction& function) {
  const std::string_view family = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const auto declares = [&](const emulator::Operand& one) {
    return one.name == (one.literal.bits > 0 ? family : name);
  };
  for (const ListedStatement& statement : function.body) {
    if (statement.word != ".reg" || statement.qualifiers.size() != 1 ||
        std::ranges::none_of(statement.operands, declares))
      continue;
    for (const int bits : {16, 32, 64}) {
      if (statement.qualifiers.front().ends_with(std::to_string(bits))) return bits;
    }
  }
  return 0;
}

std::vector<Result> results_in(const emulator::Listing& listing) {
  static constexpr std::string_view passed_over[] = {"ld",      "ldu",       "mov", "cvta", "bar",
                                                     "barrier", "nanosleep", "brx", "call"};
  std::vector<Result> results;
  for (const emulator::ListedFunction& function : listing.functions) {
    for (const ListedStatement& statement : function.body) {
      if (statement.kind != ListedStatement::Kind::instruction || statement.operands.size() < 2 ||
          statement.operands.front().kind != emulator::Operand::Kind::value ||
          std::ranges::count(passed_over, statement.name()) > 0) {
        continue;
      }
      if (const int bits = bits_of(statement.operands.front().name, function)) results.push_back({&statement, bits});
    }
  }
  return results;
}

// Each result is combined with a zero that ptxas cannot know.
Source with_hidden(const Source& source, const emulator::Listing& listing, std::span<const Result> results) {
  Edit edit = Edit::insert(range_in(source, listing.functions.front().text).begin, ".global .align 8 .b64 $zero;\n");
  for (const auto& [instruction, bits] : results) {
    edit += Edit::insert(
        range_in(source, instruction->text).end,
        fmt::format(" {{ .reg .b{0} $z; ld.volatile.global.b{0} $z, [$zero]; {2} xor.b{0} {1}, {1}, $z; }}", bits,
                    instruction->operands.front().name, instruction->guard.text));
  }
  return source.apply(edit);
}

}  // namespace

std::optional<BlamedInstruction> blame_instruction(const PtxFault& fault, const PtxKernel& kernel,
                                                   const Assembler& assembler, const Launch& launch) {
  const Source& source = kernel.source();
  const emulator::Listing listing = emulator::list_ptx(source.text());
  const std::vector<Result> results = results_in(listing);
  PtxFault patient = fault;
  patient.budget *= 3;
  const auto stays = [&](std::size_t count) {
    PtxKernel hidden(kernel.workers(), assembler, with_hidden(source, listing, std::span(results).first(count)));
    return judge(patient, hidden, launch).kind != Verdict::Kind::no_fault;
  };
  const auto counts = std::views::iota(std::size_t{1}, results.size() + 1);
  const auto enough = std::ranges::partition_point(counts, stays);
  if (enough == counts.end()) return {};
  const ListedStatement& blamed = *results[*enough - 1].instruction;
  return BlamedInstruction{std::string(blamed.word), source.origin_at(range_in(source, blamed.text).begin)};
}

}  // namespace cushrink::ptx
