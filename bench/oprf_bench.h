// The parts of oprf_bench. Each registers its benchmarks with Google Benchmark.
#pragma once

namespace darkmatter::bench {

// wprf/RUNG: the plain weak PRF, with no hashing.
void RegisterWeakPrf();

// oprf/SUITE/POLICY/LEVEL/tweaks:G/inputs:C and ddh/inputs:C: every party's computation and bytes.
// local/SUITE: the function from the key, with no protocol.
void RegisterProtocols();

}  // namespace darkmatter::bench
