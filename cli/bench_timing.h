// How `darkmatter bench` times an evaluator. Every input and tweak is fresh and random.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>

#include "client/evaluator.h"
#include "core/base/status.h"

namespace darkmatter {

using Seconds = std::chrono::duration<double>;

struct Latency {
  size_t samples;
  Seconds p50, p99;
};

// Calls `call` a few times to warm up, and then until `budget` has passed or it has `most` samples.
StatusOr<Latency> TimeCalls(Seconds budget, size_t most, const std::function<Status()>& call);

// One input, under a tweak of its own if the key takes tweaks.
Status EvaluateOne(Evaluator& evaluator);

// Evaluations a second, in batches under one tweak, for `budget` and the batches then in flight.
StatusOr<double> TimeThroughput(Evaluator& evaluator, Seconds budget);

// RFC 9497's client and server in mode 0 under a new key, both in this process, on every core.
StatusOr<std::unique_ptr<Evaluator>> InProcessDdh();

}  // namespace darkmatter
