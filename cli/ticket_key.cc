// darkmatter ticket-key stage, activate and retire: three steps, such that the dealer never seals a
// ticket with a key that a server lacks.
#include "cli/commands.h"
#include "cli/courier.h"
#include "cli/output.h"
#include "core/base/random.h"

namespace darkmatter {
namespace {

// Generation g is staged and activated under the serial 2g, and left alone under 2g + 1.
TicketChange ChangeFor(const TicketRoll& roll, TicketRoll::Step step, std::vector<Seed> keys) {
  return {{2 * roll.generation + (step == TicketRoll::kDone ? 1 : 0), std::move(keys)},
          step == TicketRoll::kStaged};
}

// The daemons in this home are asked too, since admin/ may have come back from an older backup.
TicketRoll DrawRoll(const Courier& courier, uint64_t last_generation) {
  const Topology& topology = courier.deployment().topology;
  for (const std::string& party : topology.Daemons()) {
    const auto installed = LoadTicketFile(courier.home().folder(party));
    if (installed.ok() && *installed) {
      last_generation = std::max(last_generation, (*installed)->serial / 2);
    }
  }
  TicketRoll roll{last_generation + 1, TicketRoll::kDrawn};
  while (roll.keys.size() < topology.servers) roll.keys.push_back(RandomSeed());
  return roll;
}

Status Send(Courier& courier, const TicketRoll& roll, TicketRoll::Step step) {
  const auto send = [&](std::string_view party, const TicketChange& change) {
    return courier.ToDaemon(party, fmt::format("ticket-key-{}", change.serial), change);
  };
  if (step == TicketRoll::kActive) return send(kDealerParty, ChangeFor(roll, step, roll.keys));
  for (size_t i = 0; i < roll.keys.size(); ++i) {
    DM_TRY(send(ServerParty(i + 1), ChangeFor(roll, step, {roll.keys[i]})));
  }
  return OkStatus();
}

// Takes the step that is due, or repeats the one before it.
Status Take(const Home& home, TicketRoll::Step step, std::string_view report) {
  DM_ASSIGN(Courier courier, Courier::Open(home));
  if (!courier.deployment().topology.has_dealer) {
    return BadInput("these servers have no dealer, and so no ticket keys");
  }
  DM_ASSIGN(TicketRoll roll, LoadTicketRoll(home.admin()));
  if (step == TicketRoll::kStaged && roll.step == TicketRoll::kDone) {
    roll = DrawRoll(courier, roll.generation);
    DM_TRY(SaveTicketRoll(home.admin(), roll));
  }
  if (roll.step == TicketRoll::kDone || (step != roll.step && step != roll.step + 1)) {
    constexpr std::array<std::string_view, 4> kDue = {"stage", "activate", "retire", "stage"};
    return BadInput("that step is out of order; the next is `darkmatter ticket-key {}`",
                    kDue.at(roll.step));
  }

  DM_TRY(Send(courier, roll, step));
  roll.step = step;
  if (step == TicketRoll::kDone) roll.keys.clear();
  DM_TRY(SaveTicketRoll(home.admin(), roll));
  DM_TRY(Print("{}\n", report));
  return courier.PrintPending();
}

Status Stage(const Home& home) {
  return Take(home, TicketRoll::kStaged,
              "Gave each server a new ticket key beside its old one. Send SIGHUP to every server, "
              "and then run:\n  darkmatter ticket-key activate");
}

Status Activate(const Home& home) {
  return Take(home, TicketRoll::kActive,
              "Gave the dealer the new ticket keys. Send it SIGHUP, wait until clients have used "
              "the lots that they hold (the servers' idle_seconds), and then run:\n"
              "  darkmatter ticket-key retire");
}

Status Retire(const Home& home) {
  return Take(home, TicketRoll::kDone,
              "Took the old ticket key from each server. Send SIGHUP to every server.");
}

}  // namespace

void DeclareTicketKey(Command parent) {
  Command group =
      parent.Add("ticket-key", "Replace the keys that the dealer shares with the servers",
                 {"darkmatter ticket-key stage", "darkmatter ticket-key activate",
                  "darkmatter ticket-key retire"});
  group.Add("stage", "First: the servers accept a new key too", {"darkmatter ticket-key stage"})
      .Runs(Stage);
  group.Add("activate", "Second: the dealer uses the new keys", {"darkmatter ticket-key activate"})
      .Runs(Activate);
  group.Add("retire", "Last: the servers drop the old keys", {"darkmatter ticket-key retire"})
      .Runs(Retire);
}

}  // namespace darkmatter
