// The (2,3) one-way function y = B·(A·x) of Dinur et al., with A over Z2 and B over Z3: from shares
// of x to shares of y in one round, for any number of parties.
#pragma once

#include "core/gates/z2_matrix.h"
#include "core/shared/wprf.h"

namespace darkmatter::shared {

// The public parameters. They must outlive the parties that use them.
struct OneWayFunction {
  // From a public seed: 128 bits to 81 trits through 453, or 256 to 162 through 906.
  static OneWayFunction Level128(ByteView seed);
  static OneWayFunction Level256(ByteView seed);

  // The plain version.
  Trits operator()(const Bits& inputs) const { return b * (a * inputs); }

  ConversionLot DrawLot(Supply& supply, size_t evaluations) const {
    return ConversionLot::Draw(supply, evaluations, a.rows());
  }

  Z2Matrix a;
  Z3Matrix b;
};

Party<Trits> OneWay(const OneWayFunction& f, Role role, ConversionLot lot, const Bits& inputs);

}  // namespace darkmatter::shared
