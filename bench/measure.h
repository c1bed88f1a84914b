// What the micro-benchmarks share: fresh inputs, and CPU time charged to one party or another.
#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <map>
#include <string>

#include "cli/bench_inputs.h"

namespace darkmatter::bench {

// Shares this thread's CPU time among named accounts.
class Accounts {
 public:
  // Runs `work` and charges its time to the account.
  template <typename Work>
  void Charge(const std::string& account, const Work& work) {
    const double start = ThreadSeconds();
    work();
    const double spent = ThreadSeconds() - start;
    seconds_[account] += spent;
    unreported_ += spent;
  }

  // For a benchmark with UseManualTime: the iteration took what was charged during it.
  void EndIteration(benchmark::State& state);

  // Sets the counters ACCOUNT_ns, and total_ns for their sum, per evaluation.
  void Report(benchmark::State& state, size_t evaluations_per_iteration) const;

 private:
  static double ThreadSeconds();

  std::map<std::string, double> seconds_;
  double unreported_ = 0;
};

// Reading the CPU clock is a system call, so each step is timed over this many batches in a row.
constexpr size_t BatchesPerIteration(size_t batch) { return DivideUp(32, batch); }

}  // namespace darkmatter::bench
