// tests/data/home holds one file of each format, as version 1 wrote it. They must always open.
#include "store/admin.h"
#include "store/clients.h"
#include "store/home.h"
#include "store/keys.h"
#include "store/pins.h"
#include "store/ticket_key.h"
#include "tests/support/support.h"

namespace darkmatter {
namespace {

const Home kHome{"tests/data/home"};

TEST(SampleHome, Configuration) {
  EXPECT_EQ(Must(LoadServerConfig(kHome.server())).state_dir, "tests/data/home/state/server");
  EXPECT_EQ(Must(LoadDealerConfig(kHome.dealer())).listen, "127.0.0.1:7608");
  EXPECT_EQ(Must(LoadClientConfig(kHome.client())).server, "127.0.0.1:7600");
  EXPECT_EQ(Must(LoadDeployment(kHome.admin())).dealer, "127.0.0.1:7608");
}

TEST(SampleHome, Keys) {
  const KeyRing ring = Must(KeyRing::Load(kHome.server()));
  EXPECT_EQ(ring.keys().size(), 4);
  EXPECT_EQ(Must(ring.Find("bulk"))->policy, Policy::kTrusted);
  EXPECT_EQ(FormatQuota(Must(ring.Find("passwords"))->tweak_quota), "20,100/hour");
  EXPECT_EQ(Must(ring.Find("tokens"))->key->suite(), Suite::kRistretto255);
  EXPECT_EQ(Must(LoadPin(kHome.client(), "tokens")).value().mode, rfc9497::Mode::kPoprf);
  EXPECT_FALSE(Must(LoadPin(kHome.client(), "bulk")));
  EXPECT_EQ(*Must(LoadTicketKey(kHome.server())), *Must(LoadTicketKey(kHome.dealer())));
}

TEST(SampleHome, Clients) {
  const ClientCredential credential = Must(ClientCredential::Load(kHome.client()));
  for (const std::string_view party : {kServerParty, kDealerParty}) {
    const auto entry =
        Must(ClientRegistry(kHome.daemon(party)).Authenticate(credential.BearerToken(party)));
    EXPECT_EQ(entry->shared_key, credential.SharedKey(party));
    EXPECT_EQ(entry->is_operator, party == kServerParty);
  }
  EXPECT_EQ(Must(LoadGrants(kHome.admin())).size(), 2);
}

TEST(SampleHome, Bundle) {
  const Bundle bundle =
      Must(ParseFile(kHome.root / "bundles/webapp.1.server-1.bundle", ParseBundle));
  EXPECT_THAT(bundle.entry.keys, testing::ElementsAre("passwords", "tokens"));
  EXPECT_EQ(FormatQuota(bundle.entry.quota), "10,1000/day");

  const ScratchFolder scratch;
  copy(kHome.dealer() / "identity", scratch.path());
  EXPECT_TRUE(Fails(ApplyBundle(scratch.path(), bundle), BadInput, "another party"));
  remove(scratch.path() / "identity");
  copy(kHome.server() / "identity", scratch.path());
  EXPECT_TRUE(Must(ApplyBundle(scratch.path(), bundle)));
}

}  // namespace
}  // namespace darkmatter
