#include "bench/measure.h"

#include <ctime>
#include <utility>

namespace darkmatter::bench {

void Accounts::EndIteration(benchmark::State& state) {
  state.SetIterationTime(std::exchange(unreported_, 0));
}

void Accounts::Report(benchmark::State& state, size_t evaluations_per_iteration) const {
  const double evaluations =
      static_cast<double>(state.iterations()) * static_cast<double>(evaluations_per_iteration);
  double total = 0;
  for (const auto& [account, seconds] : seconds_) {
    const double nanoseconds = 1e9 * seconds / evaluations;
    state.counters[account + "_ns"] = {nanoseconds, benchmark::Counter::kAvgThreads};
    total += nanoseconds;
  }
  state.counters["total_ns"] = {total, benchmark::Counter::kAvgThreads};
}

double Accounts::ThreadSeconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace darkmatter::bench
