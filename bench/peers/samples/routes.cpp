// Shortest routes on a grid. One accessor returns a reference to a temporary.
#include <cstdio>

#define FOR_EACH(i, n) for (int i = 0; i < (n); ++i)

namespace routes {

constexpr int kSide = 12;
constexpr int kFar = 1 << 20;

struct Cell {
  int x, y;
  Cell operator+(Cell other) const { return {x + other.x, y + other.y}; }
  bool inside() const { return x >= 0 && y >= 0 && x < kSide && y < kSide; }
};

template <typename T> class Grid {
public:
  explicit Grid(T value) { FOR_EACH(i, kSide * kSide) cells_[i] = value; }
  T &operator[](Cell cell) { return cells_[cell.y * kSide + cell.x]; }
  T get(Cell cell) const { return cells_[cell.y * kSide + cell.x]; }

private:
  T cells_[kSide * kSide];
};

template <typename Key, typename Value, int Capacity> class Heap {
public:
  bool empty() const { return size_ == 0; }
  void push(Key key, Value value) {
    int at = size_++;
    for (; at > 0 && key < items_[(at - 1) / 2].key; at = (at - 1) / 2) items_[at] = items_[(at - 1) / 2];
    items_[at] = {key, value};
  }
  Value pop() {
    const Value top = items_[0].value;
    const Item last = items_[--size_];
    int at = 0;
    for (int child = 1; child < size_; child = 2 * at + 1) {
      if (child + 1 < size_ && items_[child + 1].key < items_[child].key) ++child;
      if (!(items_[child].key < last.key)) break;
      items_[at] = items_[child];
      at = child;
    }
    items_[at] = last;
    return top;
  }

private:
  struct Item {
    Key key;
    Value value;
  };
  Item items_[Capacity];
  int size_ = 0;
};

struct Hills {
  int operator()(Cell from, Cell to) const { return 1 + (from.x * 7 + to.y * 3) % 5; }
};

template <typename Cost> class Planner {
public:
  explicit Planner(Cost cost) : cost_(cost), distance_(kFar) {}

  void plan(Cell start) {
    const Cell steps[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    Heap<int, Cell, 4 * kSide * kSide> open;
    distance_[start] = 0;
    open.push(0, start);
    while (!open.empty()) {
      const Cell here = open.pop();
      for (const Cell &step : steps) {
        const Cell next = here + step;
        if (!next.inside()) continue;
        const int through = distance_[here] + cost_(here, next);
        if (through >= distance_[next]) continue;
        distance_[next] = through;
        open.push(through, next);
      }
    }
  }

  const int &distance(Cell cell) const { return distance_.get(cell); }

private:
  Cost cost_;
  Grid<int> distance_;
};

} // namespace routes

int main() {
  routes::Planner<routes::Hills> planner{routes::Hills()};
  planner.plan({0, 0});
  FOR_EACH(y, routes::kSide) {
    FOR_EACH(x, routes::kSide) std::printf("%4d", planner.distance({x, y}));
    std::printf("\n");
  }
}
