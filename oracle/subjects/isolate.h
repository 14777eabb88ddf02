#pragma once

#include "oracle/subjects/choose_subject.h"

namespace cushrink::launch {

// Records the program's suspect launches, and takes the first that shows the fault on its own: slices its kernel,
// shrinks the launch and writes a `main` for it. Without a subject, the notes say why each launch would not do.
Start isolate(const Examination& examination);

}  // namespace cushrink::launch
