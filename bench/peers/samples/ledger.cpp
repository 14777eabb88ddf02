// A ledger of accounts. It builds as C++17, and C++20 refuses it.
#include <cstddef>
#include <cstdio>

namespace books {

enum class Currency { euro, dollar, yen };

template <typename T, std::size_t Capacity> class Stack {
public:
  bool push(const T &item) {
    if (count_ == Capacity) return false;
    items_[count_++] = item;
    return true;
  }
  void pop() {
    if (count_ > 0) --count_;
  }
  const T *begin() const { return items_; }
  const T *end() const { return items_ + count_; }
  T *begin() { return items_; }
  T *end() { return items_ + count_; }
  std::size_t size() const { return count_; }

private:
  T items_[Capacity];
  std::size_t count_ = 0;
};

struct Money {
  Money() = default;
  long cents;
  Currency currency;
};

inline double rate(Currency from, Currency to) {
  static const double per_euro[] = {1.0, 1.08, 161.0};
  return per_euro[static_cast<int>(to)] / per_euro[static_cast<int>(from)];
}

inline Money convert(Money money, Currency to) {
  money.cents = static_cast<long>(money.cents * rate(money.currency, to));
  money.currency = to;
  return money;
}

struct Entry {
  int from, to;
  Money amount;
  const char *memo;
};

class Rule {
public:
  virtual ~Rule() {}
  virtual bool allows(const Entry &entry, long balance) const = 0;
};

class NoOverdraft : public Rule {
public:
  explicit NoOverdraft(long grace) : grace_(grace) {}
  bool allows(const Entry &entry, long balance) const override {
    return balance + grace_ >= convert(entry.amount, Currency::euro).cents;
  }

private:
  long grace_;
};

class NoSelfPayment : public Rule {
public:
  bool allows(const Entry &entry, long) const override { return entry.from != entry.to; }
};

template <std::size_t Accounts> class Ledger {
public:
  Ledger() {
    for (std::size_t i = 0; i < Accounts; ++i) balances_[i] = 0;
  }
  void add_rule(const Rule *rule) { rules_.push(rule); }
  void deposit(int account, long cents) { balances_[account] += cents; }

  bool pay(int from, int to, long cents, Currency currency, const char *memo) {
    Entry entry;
    entry.from = from;
    entry.to = to;
    entry.amount = Money{cents, currency};
    entry.memo = memo;
    for (const Rule *rule : rules_)
      if (!rule->allows(entry, balances_[from])) return false;
    const long euros = convert(entry.amount, Currency::euro).cents;
    balances_[from] -= euros;
    balances_[to] += euros;
    return entries_.push(entry);
  }

  template <typename Visit> void each_entry(int account, Visit visit) const {
    for (const Entry &entry : entries_)
      if (entry.from == account || entry.to == account) visit(entry);
  }

  long balance(int account) const { return balances_[account]; }

private:
  long balances_[Accounts];
  Stack<const Rule *, 4> rules_;
  Stack<Entry, 64> entries_;
};

} // namespace books

int main() {
  books::Ledger<3> ledger;
  const books::NoOverdraft overdraft(500);
  const books::NoSelfPayment self;
  ledger.add_rule(&overdraft);
  ledger.add_rule(&self);
  ledger.deposit(0, 10000);
  ledger.pay(0, 1, 2500, books::Currency::dollar, "rent");
  ledger.pay(1, 2, 90000, books::Currency::yen, "books");
  ledger.pay(2, 2, 1, books::Currency::euro, "nothing");
  for (int account = 0; account < 3; ++account) {
    std::printf("account %d: %ld\n", account, ledger.balance(account));
    ledger.each_entry(account, [](const books::Entry &entry) { std::printf("  %s\n", entry.memo); });
  }
}
