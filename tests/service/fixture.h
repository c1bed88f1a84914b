// Tests in which the real client talks to the real daemons, and one message is changed on its way.
#pragma once

#include <optional>

#include "tests/service/insider.h"

namespace darkmatter {

class Service : public testing::Test {
 protected:
  static constexpr bool kPublic = true;

  void Start(Topology topology = {}, const Limits& limits = {}) {
    rig_.emplace(topology, limits);
    insider_.emplace(*rig_);
  }

  // From now on `edit` gets each message of this type to or from this daemon.
  template <typename Type>
  void Alter(size_t daemon, const std::function<void(Type&)>& edit) {
    rig_->tap = [this, daemon, edit](size_t at, Proto& message) {
      insider_->Watch(message);
      if (auto* typed = dynamic_cast<Type*>(&message); typed && at == daemon) edit(*typed);
    };
  }

  // The same, for one step of the client's.
  void AlterStep(v1::EvaluateRequest::StepCase step,
                 const std::function<void(v1::EvaluateRequest&)>& edit) {
    Alter<v1::EvaluateRequest>(1, [step, edit](v1::EvaluateRequest& request) {
      if (request.step_case() == step) edit(request);
    });
  }

  // One batch on a new stream.
  Status Run(const std::string& key, bool public_input = false, const Batch& batch = Sample()) {
    DM_ASSIGN(const auto session, rig_->Open(key, public_input));
    DM_ASSIGN(const Outputs outputs, session->Evaluate(batch));
    EXPECT_EQ(outputs.bytes, rig_->Expected(key, batch));
    return OkStatus();
  }

  std::optional<Rig> rig_;
  std::optional<Insider> insider_;
};

}  // namespace darkmatter
