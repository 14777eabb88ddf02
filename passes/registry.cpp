#include "passes/pass.h"

namespace cushrink {

// Each is defined by the file of its name, and returns that file's one pass.
const Pass& remove_comments();
const Pass& remove_directives();
const Pass& remove_unmentioned();
const Pass& remove_ptx_functions();
const Pass& remove_ptx_blocks();
const Pass& remove_ptx_instructions();
const Pass& remove_items();
const Pass& unwrap_braces();
const Pass& remove_brackets();
const Pass& remove_list_items();
const Pass& remove_lines();
const Pass& remove_tokens();

const std::vector<const Pass*>& all_passes() {
  static const std::vector<const Pass*> passes = {
      &remove_comments(),  //
      &remove_directives(),  //
      &remove_unmentioned(),  //
      &remove_ptx_functions(),  //
      &remove_ptx_blocks(),  //
      &remove_ptx_instructions(),  //
      &remove_items(),  //
      &unwrap_braces(),  //
      &remove_brackets(),  //
      &remove_list_items(),  //
      &remove_lines(),  //
      &remove_tokens(),  //
  };
  return passes;
}

}  // namespace cushrink
