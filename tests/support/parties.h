// Dealer, client and server of one batch in one process, with every message in the test's hands.
#pragma once

#include <string>
#include <vector>

#include "core/base/random.h"
#include "core/oprf/client_batch.h"
#include "core/oprf/server_batch.h"

namespace darkmatter {

// A batch that owns its text.
struct Work {
  std::vector<std::string> tweaks;
  std::vector<std::string> inputs;
  mutable std::vector<ByteView> views;

  Batch batch() const {
    views.assign(inputs.begin(), inputs.end());
    return {tweaks, views};
  }

  LotSpec spec(Suite suite, Policy policy) const {
    return {suite, policy, static_cast<uint32_t>(tweaks.size()),
            static_cast<uint32_t>(inputs.size() / tweaks.size())};
  }
};

struct Parties {
  Parties(const DarkMatterKey& key, const LotSpec& spec, const Seed& client_seed = RandomSeed(),
          const Seed& server_seed = RandomSeed())
      : dealt(Deal(spec, client_seed, server_seed)),
        client(key.function(), ClientLot::Parse(spec, dealt).value()),
        server(key, ServerLot(spec, server_seed)) {}

  StatusOr<Outputs> Run(const Batch& batch) {
    DM_ASSIGN(const BindMessage bind, client.Bind(batch));
    DM_ASSIGN(const BoundMessage bound, server.Bind(bind));
    DM_ASSIGN(const QueryMessage query, client.Query(bound));
    DM_ASSIGN(const AnswerMessage answer, server.Answer(query));
    return client.Finish(answer);
  }

  SecretBytes dealt;
  ClientBatch client;
  ServerBatch server;
};

}  // namespace darkmatter
