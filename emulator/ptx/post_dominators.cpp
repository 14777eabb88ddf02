#include "emulator/ptx/post_dominators.h"

namespace cushrink::emulator {
namespace {

using Node = std::uint32_t;
constexpr Node none = ~Node{0};

template <typename Visit>
void for_each_successor(const Body& body, bool is_kernel, Node node, Visit visit) {
  const Instruction& instruction = body.instructions[node];
  bool falls_through = instruction.guard != no_row;
  if (instruction.flow == Flow::branch) {
    visit(instruction.target);
  } else if (instruction.flow == Flow::indexed_branch) {
    for (const Node target : body.branch_tables[instruction.target]) visit(target);
  } else if (instruction.flow == Flow::exit) {
    if (is_kernel && !falls_through) visit(body.instructions.size());
  } else if (instruction.flow != Flow::trap) {
    falls_through = true;
  }
  if (falls_through) visit(node + 1);
}

// The nodes from which the end can be reached, in post-order of a search backwards from the end.
std::vector<Node> backward_post_order(const Body& body, bool is_kernel) {
  struct Edge {
    Node from;
    std::uint32_t next;
  };
  const Node end = body.instructions.size();
  std::vector<Edge> edges;
  std::vector<std::uint32_t> first_edge_into(end + 1, none);
  for (Node node = 0; node < end; ++node) {
    for_each_successor(body, is_kernel, node, [&](Node to) {
      edges.push_back({node, first_edge_into[to]});
      first_edge_into[to] = edges.size() - 1;
    });
  }

  std::vector<Node> order;
  std::vector<Node> stack{end};
  std::vector<bool> seen(end + 1);
  while (!stack.empty()) {
    std::uint32_t& edge = first_edge_into[stack.back()];
    if (edge == none) {
      order.push_back(stack.back());
      stack.pop_back();
      continue;
    }
    const Node from = edges[edge].from;
    edge = edges[edge].next;
    if (!seen[from]) stack.push_back(from);
    seen[from] = true;
  }
  return order;
}

}  // namespace

// The iterative algorithm of Cooper, Harvey and Kennedy, on the reversed graph.
void find_joins(Body& body, bool is_kernel) {
  const Node end = body.instructions.size();
  const std::vector<Node> order = backward_post_order(body, is_kernel);
  std::vector<std::uint32_t> rank(end + 1);
  for (std::uint32_t i = 0; i < order.size(); ++i) rank[order[i]] = i;

  std::vector<Node> join(end + 1, none);
  join[end] = end;
  const auto common = [&](Node a, Node b) {
    while (a != b) {
      Node& farther = rank[a] < rank[b] ? a : b;
      farther = join[farther];
    }
    return a;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t i = order.size() - 1; i-- > 0;) {
      Node found = none;
      for_each_successor(body, is_kernel, order[i], [&](Node successor) {
        if (join[successor] != none) found = found == none ? successor : common(found, successor);
      });
      changed |= join[order[i]] != found;
      join[order[i]] = found;
    }
  }
  for (Node node = 0; node < end; ++node) body.instructions[node].join = join[node] == none ? end : join[node];
}

}  // namespace cushrink::emulator
