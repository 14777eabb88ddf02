#include "reducer/job/checkpoint.h"

#include "fuzz.h"
#include "reducer/job/folder.h"
#include "resealed.h"
#include "support/errors.h"

namespace cushrink::fuzz {
namespace {

void use(const Source& source) {
  const auto size = static_cast<std::uint32_t>(source.text().size());
  source.origins({0, size});
  const Source parts[] = {source.apply(Edit::replace({size / 3, size / 2}, "x")), source};
  Source::join(parts).origins({0, size});
}

}  // namespace

void read(std::string_view bytes) {
  static const ScratchFolder folder;
  write_file(folder / JobFolder::checkpoint_name, resealed(bytes));
  try {
    const Checkpoint checkpoint = load_checkpoint(folder.path(), [](const std::string&) {});
    use(checkpoint.job.original);
    if (checkpoint.search.best) use(checkpoint.search.best->source);
  } catch (const UsageError&) {
    return;
  }
}

}  // namespace cushrink::fuzz
