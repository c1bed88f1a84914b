#include "rpc/allowance.h"

#include "rpc/process.h"

namespace darkmatter {

void Stock::GiveBack::operator()(Stock* stock) const {
  const std::lock_guard lock(stock->mutex_);
  stock->lent_ -= count;
  stock->returned_.notify_one();
}

StatusOr<Stock::Loan> Stock::Borrow(size_t count) {
  const std::lock_guard lock(mutex_);
  if (count > size_ - lent_) {
    return Overloaded("a client may have at most {} {} at once", size_, what_);
  }
  lent_ += count;
  return Loan(this, {count});
}

Stock::Loan Stock::Await() {
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [&] { return lent_ < size_; });
  ++lent_;
  return Loan(this, {1});
}

size_t Stock::lent() const {
  const std::lock_guard lock(mutex_);
  return lent_;
}

Allowance::Allowance(const Limits& limits)
    : streams("streams", limits.streams),
      lots("outstanding lots", limits.lots),
      turns("turns", CoreCount()) {}

Status CheckLotSize(const Limits& limits, size_t evaluations) {
  if (evaluations <= limits.lot_evaluations) return OkStatus();
  return Overloaded("a lot may have at most {} evaluations, not {}", limits.lot_evaluations,
                    evaluations);
}

}  // namespace darkmatter
