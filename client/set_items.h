// From a set's items to their outputs, in the same way for building it and for checking against it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "client/evaluator.h"
#include "core/base/status.h"
#include "store/set_file.h"

namespace darkmatter {

// The items in their normal form. BadInput if one is not UTF-8 or grows too long: the error calls
// it `noun` and a number, which for the first of these is `first`.
StatusOr<OwnedInputs> NormalizeItems(const Normalizer& normalizer, std::span<const ByteView> items,
                                     std::string_view noun, uint64_t first);

// `items` are as the source gave them, and `inputs` as they were evaluated.
using ItemSink = std::function<Status(const OwnedInputs& items, const OwnedInputs& inputs,
                                      const Outputs& outputs)>;

// As Evaluator::EvaluateAll, under the set's tweak and normalisation. An error calls the items
// lines of `source_name`.
Status EvaluateItems(Evaluator& evaluator, const SetHeader& header, std::string_view source_name,
                     const Evaluator::Source& source, const ItemSink& sink);

// The filter of all the items that are not empty, at the rate in the header's shape.
StatusOr<BuiltFilter> BuildFilter(Evaluator& evaluator, const SetHeader& header,
                                  std::string_view source_name, const Evaluator::Source& source);

}  // namespace darkmatter
