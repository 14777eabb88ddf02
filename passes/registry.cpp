#include "passes/pass.h"

namespace cushrink {

// Each is defined by the file of its name, and returns that file's one pass.
const Pass& array_to_scalar();
const Pass& bypass_ptx_instructions();
const Pass& collapse_bases();
const Pass& copy_templates();
const Pass& cut_trip_count();
const Pass& delete_statements();
const Pass& demote_template_parameters();
const Pass& drop_bodies();
const Pass& drop_casts();
const Pass& drop_jumps();
const Pass& drop_parentheses();
const Pass& drop_ptx_guards();
const Pass& drop_ptx_qualifiers();
const Pass& drop_specifiers();
const Pass& drop_this();
const Pass& expand_library_types();
const Pass& expand_macros();
const Pass& expand_packs();
const Pass& fix_shared_size();
const Pass& fix_thread_indices();
const Pass& flatten_blocks();
const Pass& flatten_nest();
const Pass& fold_constants();
const Pass& forward_assignments();
const Pass& guess_aliases();
const Pass& hoist_members();
const Pass& inline_alias_templates();
const Pass& inline_aliases();
const Pass& inline_calls();
const Pass& inline_constructors();
const Pass& inline_functions();
const Pass& inline_includes();
const Pass& instantiate_templates();
const Pass& join_declarations();
const Pass& join_definitions();
const Pass& join_namespaces();
const Pass& join_returns();
const Pass& lay_out_ptx();
const Pass& load_ptx_from_global();
const Pass& merge_declarations();
const Pass& methods_to_functions();
const Pass& narrow_ptx_vectors();
const Pass& pass_as_argument();
const Pass& pointers_to_references();
const Pass& print_launch_arguments();
const Pass& promote_specialisations();
const Pass& propagate_copies();
const Pass& raise_literals();
const Pass& reduce_inline_ptx();
const Pass& remove_access();
const Pass& remove_atomics();
const Pass& remove_attributes();
const Pass& remove_bases();
const Pass& remove_brackets();
const Pass& remove_comments();
const Pass& remove_cuda_qualifiers();
const Pass& remove_dead_ptx();
const Pass& remove_directives();
const Pass& remove_elements();
const Pass& remove_enumerations();
const Pass& remove_fields();
const Pass& remove_functions();
const Pass& remove_items();
const Pass& remove_lines();
const Pass& remove_list_items();
const Pass& remove_macros();
const Pass& remove_member_initialisers();
const Pass& remove_namespaces();
const Pass& remove_parameters();
const Pass& remove_ptx_blocks();
const Pass& remove_ptx_debug_information();
const Pass& remove_ptx_functions();
const Pass& remove_ptx_instructions();
const Pass& remove_ptx_opcodes();
const Pass& remove_ptx_parameters();
const Pass& remove_results();
const Pass& remove_tokens();
const Pass& remove_unmentioned();
const Pass& remove_unreached();
const Pass& remove_unused_declarations();
const Pass& remove_variables();
const Pass& remove_warp_calls();
const Pass& renumber_ptx_registers();
const Pass& replace_by_constant();
const Pass& replace_by_deep_operand();
const Pass& replace_by_operand();
const Pass& replace_by_variable();
const Pass& replace_intrinsics();
const Pass& replace_ptx_operands();
const Pass& resolve_conditionals();
const Pass& resolve_types();
const Pass& restore_names();
const Pass& run_late_iteration();
const Pass& run_loop_once();
const Pass& run_ptx_loops_once();
const Pass& select_fields();
const Pass& shorten_branches();
const Pass& shorten_operations();
const Pass& shrink_arrays();
const Pass& shrink_buffers();
const Pass& shrink_launch();
const Pass& shrink_equal_literals();
const Pass& shrink_literals();
const Pass& simplify_barriers();
const Pass& simplify_data();
const Pass& simplify_operators();
const Pass& simplify_ptx_addresses();
const Pass& simplify_types();
const Pass& split_structs();
const Pass& store_earlier_ptx_values();
const Pass& sweep_literals();
const Pass& take_branch();
const Pass& unify_fields();
const Pass& unify_variables();
const Pass& unroll_loops();
const Pass& unwrap_braces();
const Pass& unwrap_structs();
const Pass& use_recorded_values();
const Pass& use_sampled_values();
const Pass& vary_operands();
const Pass& vary_operators();

const std::vector<const Pass*>& all_passes() {
  // clang-format off
  static const std::vector<const Pass*> passes = {
      &remove_comments(),
      &remove_directives(),
      &drop_bodies(),
      &remove_unmentioned(),
      &resolve_conditionals(),
      &remove_macros(),
      &expand_macros(),
      &remove_ptx_debug_information(),
      &remove_ptx_functions(),
      &remove_dead_ptx(),
      &store_earlier_ptx_values(),
      &remove_ptx_opcodes(),
      &remove_ptx_blocks(),
      &run_ptx_loops_once(),
      &remove_ptx_instructions(),
      &drop_ptx_guards(),
      &load_ptx_from_global(),
      &simplify_ptx_addresses(),
      &bypass_ptx_instructions(),
      &replace_ptx_operands(),
      &narrow_ptx_vectors(),
      &remove_ptx_parameters(),
      &drop_ptx_qualifiers(),
      &renumber_ptx_registers(),
      &lay_out_ptx(),
      &remove_unused_declarations(),
      &remove_functions(),
      &remove_unreached(),
      &print_launch_arguments(),
      &shrink_launch(),
      &remove_attributes(),
      &guess_aliases(),
      &join_namespaces(),
      &remove_namespaces(),
      &remove_access(),
      &join_definitions(),
      &instantiate_templates(),
      &delete_statements(),
      &take_branch(),
      &run_loop_once(),
      &remove_variables(),
      &remove_parameters(),
      &use_recorded_values(),
      &fix_thread_indices(),
      &simplify_data(),
      &shrink_buffers(),
      &remove_fields(),
      &remove_bases(),
      &inline_functions(),
      &promote_specialisations(),
      &expand_packs(),
      &collapse_bases(),
      &inline_constructors(),
      &unwrap_structs(),
      &split_structs(),
      &select_fields(),
      &demote_template_parameters(),
      &drop_jumps(),
      &flatten_nest(),
      &cut_trip_count(),
      &run_late_iteration(),
      &flatten_blocks(),
      &fold_constants(),
      &drop_parentheses(),
      &drop_casts(),
      &propagate_copies(),
      &replace_by_operand(),
      &replace_by_constant(),
      &use_sampled_values(),
      &pass_as_argument(),
      &remove_atomics(),
      &remove_warp_calls(),
      &reduce_inline_ptx(),
      &forward_assignments(),
      &merge_declarations(),
      &remove_results(),
      &array_to_scalar(),
      &shrink_arrays(),
      &remove_elements(),
      &inline_aliases(),
      &resolve_types(),
      &inline_alias_templates(),
      &remove_enumerations(),
      &hoist_members(),
      &drop_this(),
      &pointers_to_references(),
      &remove_member_initialisers(),
      &drop_specifiers(),
      &remove_cuda_qualifiers(),
      &replace_intrinsics(),
      &simplify_barriers(),
      &fix_shared_size(),
      &simplify_types(),
      &shorten_operations(),
      &shorten_branches(),
      &join_returns(),
      &shrink_equal_literals(),
      &shrink_literals(),
      &replace_by_deep_operand(),
      &replace_by_variable(),
      &unify_variables(),
      &unify_fields(),
      &simplify_operators(),
      &sweep_literals(),
      &join_declarations(),
      &restore_names(),
      &inline_calls(),
      &methods_to_functions(),
      &copy_templates(),
      &unroll_loops(),
      &expand_library_types(),
      &raise_literals(),
      &inline_includes(),
      &remove_items(),
      &unwrap_braces(),
      &remove_brackets(),
      &remove_list_items(),
      &remove_lines(),
      &remove_tokens(),
      &vary_operands(),
      &vary_operators(),
  };
  // clang-format on
  return passes;
}

}  // namespace cushrink
