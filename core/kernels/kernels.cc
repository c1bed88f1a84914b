// Highway includes this file once per instruction set, each time in a namespace of its own.
#include "core/kernels/kernels.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <type_traits>

#include "core/base/secret.h"
#include "core/base/status.h"

#define HWY_TARGET_INCLUDE "core/kernels/kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace darkmatter::HWY_NAMESPACE {
namespace {

// These have no include guards, and each builds on those before it.
#include "core/kernels/lanes-inl.h"

#include "core/kernels/ring-inl.h"
#include "core/kernels/trits-inl.h"
#include "core/kernels/z3-inl.h"

#include "core/kernels/proof-inl.h"

#if HWY_TARGET == HWY_SCALAR
#include "core/kernels/aes_field-inl.h"
#include "core/kernels/openssl-inl.h"
#else
#include "core/kernels/aes-inl.h"
#include "core/kernels/sha256-inl.h"
#endif

#if HWY_TARGET == HWY_AVX3_DL
#include "core/kernels/gcm-inl.h"
#endif

constexpr Kernels kKernels = {
    .level = HWY_TARGET == HWY_AVX3_DL ? SimdLevel::kAvx512
             : HWY_TARGET == HWY_AVX2  ? SimdLevel::kAvx2
             : HWY_TARGET == HWY_NEON  ? SimdLevel::kNeon
                                       : SimdLevel::kPortable,
    .ring_multiply = RingMultiply,
    .ring_square = RingSquare,
    .ring_map = RingMap,
    .z3_multiply = Z3Multiply,
    .keep_trits = KeepTrits,
    .aes256_ctr = Aes256Ctr,
    .aes128_ecb = Aes128Ecb,
#if HWY_TARGET == HWY_AVX3_DL
    .aes256_gcm = Aes256Gcm,
#endif
    .invert_bytes = InvertBytes,
    .sha256_finish = Sha256Finish,
    .add_delta = AddDelta,
    .prover_sums = ProverSums,
    .verifier_sum = VerifierSum,
};

}  // namespace
}  // namespace darkmatter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace darkmatter {

const Kernels* KernelsFor(SimdLevel level) {
  [[maybe_unused]] static const int64_t kTargets = hwy::SupportedTargets();
#if HWY_ARCH_X86_64
  if (level == SimdLevel::kAvx512 && (kTargets & HWY_AVX3_DL) != 0) return &N_AVX3_DL::kKernels;
  if (level == SimdLevel::kAvx2 && (kTargets & HWY_AVX2) != 0) return &N_AVX2::kKernels;
#elif HWY_ARCH_ARM_A64
  if (level == SimdLevel::kNeon && (kTargets & HWY_NEON) != 0) return &N_NEON::kKernels;
#endif
  return level == SimdLevel::kPortable ? &N_SCALAR::kKernels : nullptr;
}

}  // namespace darkmatter
#endif
