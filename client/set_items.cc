#include "client/set_items.h"

#include <algorithm>
#include <mutex>
#include <queue>
#include <vector>

namespace darkmatter {

StatusOr<OwnedInputs> NormalizeItems(const Normalizer& normalizer, std::span<const ByteView> items,
                                     std::string_view noun, uint64_t first) {
  OwnedInputs normal;
  std::vector<size_t> sizes;
  for (const ByteView item : items) {
    const size_t start = normal.bytes.size();
    Status status =
        item.size() > kMaxInputSize ? OkStatus() : normalizer.AppendTo(normal.bytes, item);
    if (std::max(item.size(), normal.bytes.size() - start) > kMaxInputSize) {
      status = BadInput("it has more than {} bytes, before or after normalising", kMaxInputSize);
    }
    if (!status.ok()) return WithContext(fmt::format("{} {}", noun, first + sizes.size()), status);
    sizes.push_back(normal.bytes.size() - start);
  }
  normal.inputs.reserve(sizes.size());
  for (const uint8_t* next = normal.bytes.data(); const size_t size : sizes) {
    normal.inputs.emplace_back(next, size);
    next += size;
  }
  return normal;
}

Status EvaluateItems(Evaluator& evaluator, const SetHeader& header, std::string_view source_name,
                     const Evaluator::Source& source, const ItemSink& sink) {
  if (!header.normalizer) {
    return evaluator.EvaluateAll(header.Tweak(), source,
                                 [&](const OwnedInputs& items, const Outputs& outputs) {
                                   return sink(items, items, outputs);
                                 });
  }

  // The batches in flight, as they were given. The source and the sink can run at the same time.
  std::queue<OwnedInputs> given;
  std::mutex mutex;
  const std::string noun = fmt::format("{}: line", source_name);
  uint64_t line = 1;
  return evaluator.EvaluateAll(
      header.Tweak(),
      [&](size_t most, const std::stop_token& stop) -> StatusOr<OwnedInputs> {
        DM_ASSIGN(OwnedInputs items, source(most, stop));
        DM_ASSIGN(OwnedInputs inputs, NormalizeItems(*header.normalizer, items.inputs, noun, line));
        line += items.inputs.size();
        const std::lock_guard lock(mutex);
        given.push(std::move(items));
        return inputs;
      },
      [&](const OwnedInputs& inputs, const Outputs& outputs) {
        std::unique_lock lock(mutex);
        const OwnedInputs items = std::move(given.front());
        given.pop();
        lock.unlock();
        return sink(items, inputs, outputs);
      });
}

StatusOr<BuiltFilter> BuildFilter(Evaluator& evaluator, const SetHeader& header,
                                  std::string_view source_name, const Evaluator::Source& source) {
  FilterBuilder builder;
  const auto add = [&](const OwnedInputs& /*items*/, const OwnedInputs& inputs,
                       const Outputs& outputs) {
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!inputs.inputs[i].empty()) DM_TRY(builder.Add(outputs[i]));
    }
    return OkStatus();
  };
  DM_TRY(EvaluateItems(evaluator, header, source_name, source, add));
  return std::move(builder).Finish(header.shape.rate_bits);
}

}  // namespace darkmatter
