#pragma once

#include "source/edit.h"

// For an edit whose places may lie inside each other, as in `f(f(x))`.
namespace cushrink {

// The replacements in the order of the text. Of two that overlap, the outer or the earlier stays.
Edit outermost(Edit edit);

// For an edit that is built from the end of the text to its start: takes out the replacements that lie inside the
// range, so that the text which replaces it can be copied with them.
Edit take_inside(Edit& made, Range range);

}  // namespace cushrink
