#include "store/keys.h"

#include <thread>

#include "tests/support/support.h"

namespace darkmatter {
namespace {

class Keys : public testing::Test {
 protected:
  Keys() { EXPECT_OK(CreateKeyFolder(folder())); }

  const Path& folder() const { return scratch_.path(); }
  Path File(const std::string& name) const { return folder() / "keys" / name; }

  Status Add(const std::string& name, uint8_t seed_byte) const {
    Seed seed;
    seed.fill(seed_byte);
    return AddKey(folder(), {name, Must(Key::Create(Suite::kDm256, seed))}, seed);
  }

  void Edit(const std::string& name, const std::string& from, const std::string& to) const {
    std::string text = ByteView(Must(ReadFile(File(name)))).ToString();
    ASSERT_OK(ReplaceFile(File(name), text.replace(text.find(from), from.size(), to)));
  }

 private:
  ScratchFolder scratch_;
};

TEST_F(Keys, FindsByNameAndId) {
  ASSERT_OK(Add("b", 1));
  ASSERT_OK(Add("a", 2));
  const KeyRing ring = Must(KeyRing::Load(folder()));
  ASSERT_EQ(ring.keys().size(), 2);
  const StoredKey* b = &ring.keys()[1];
  const std::string id = ToHex(b->key->id());
  EXPECT_EQ(Must(ring.Find("b")), b);
  EXPECT_EQ(Must(ring.Find("b@" + id)), b);
  EXPECT_EQ(Must(ring.Find("@" + id)), b);
  EXPECT_TRUE(Fails(ring.Find("a@" + id), NotFound, "no key"));
  EXPECT_TRUE(Fails(ring.Find("c"), NotFound, "no key \"c\""));
  EXPECT_TRUE(Fails(ring.Find(""), BadInput, "not a valid name"));
}

TEST_F(Keys, RefusesASecondNameOrId) {
  ASSERT_OK(Add("a", 1));
  EXPECT_TRUE(Fails(Add("a", 2), BadInput, "already exists"));
  EXPECT_TRUE(Fails(Add("b", 1), BadInput, "same id"));
  EXPECT_FALSE(Exists(File("b.key")));
  copy_file(File("a.key"), File("b.key"));
  EXPECT_TRUE(Fails(KeyRing::Load(folder()), BadInput, "same id"));
}

TEST_F(Keys, ALostKeyIsAnErrorAndKeepsItsName) {
  ASSERT_OK(Add("a", 1));
  ASSERT_OK(Add("b", 2));
  remove(File("a.key"));
  EXPECT_TRUE(Fails(KeyRing::Load(folder()), BadInput, "a.key is missing"));
  EXPECT_TRUE(Fails(Add("a", 3), BadInput, "is lost"));
  rename(File("b.key"), File("a.key"));
  EXPECT_TRUE(Fails(KeyRing::Load(folder()), BadInput, "a.key holds another key"));
  remove(File("index"));
  EXPECT_TRUE(Fails(KeyRing::Load(folder()), BadInput, "index: No such file"));
}

TEST_F(Keys, LoadsAndThenIndexesAKeyThatACrashLeftUnlisted) {
  const SecretBytes empty_index = Must(ReadFile(File("index")));
  ASSERT_OK(Add("a", 1));
  ASSERT_OK(ReplaceFile(File("index"), empty_index));
  EXPECT_OK(Must(KeyRing::Load(folder())).Find("a"));
  ASSERT_OK(Add("b", 2));
  EXPECT_EQ(Must(ParseKeyIndex(Must(ReadFile(File("index"))))).size(), 2);
}

TEST_F(Keys, DetectsDamageToSeedOrSuite) {
  ASSERT_OK(Add("a", 1));
  Edit("a.key", "seed = 01", "seed = 03");
  EXPECT_TRUE(Fails(KeyRing::Load(folder()), BadInput, "a.key: the seed does not give"));
  Edit("a.key", "seed = 03", "seed = 01");
  Edit("a.key", "dm256", "dm320");
  EXPECT_TRUE(Fails(KeyRing::Load(folder()), BadInput, "a.key: the seed does not give"));
}

TEST_F(Keys, FolderFollowsChangesAndOutlastsDamage) {
  ASSERT_OK(Add("a", 1));
  std::vector<Status> errors;
  const auto keys =
      Must(KeyFolder::Open(folder(), [&](const Status& error) { errors.push_back(error); }));
  const auto first = keys->Current();
  EXPECT_EQ(keys->Current(), first);

  ASSERT_OK(Add("b", 2));
  const auto second = keys->Current();
  EXPECT_EQ(first->keys().size(), 1);
  EXPECT_EQ(second->keys().size(), 2);

  Edit("a.key", "tweak_quota = none", "tweak_quota = 5/week");
  EXPECT_EQ(keys->Current(), second);
  EXPECT_EQ(keys->Current(), second);
  ASSERT_EQ(errors.size(), 1);
  EXPECT_TRUE(Fails(errors[0], BadInput, "a.key: line 8"));

  Edit("a.key", "week", "day");
  EXPECT_EQ(FormatQuota(Must(keys->Current()->Find("a"))->tweak_quota), "5/day");
}

TEST_F(Keys, ConcurrentAddsAllReachTheIndexAndTheFolder) {
  const auto keys =
      Must(KeyFolder::Open(folder(), [](const Status& error) { ADD_FAILURE() << error; }));
  {
    std::vector<std::jthread> threads;
    for (uint8_t i = 0; i < 8; ++i) {
      threads.emplace_back([&, i] {
        EXPECT_OK(Add(std::to_string(i), i));
        EXPECT_OK(keys->Current()->Find(std::to_string(i)));
      });
    }
  }
  EXPECT_EQ(Must(ParseKeyIndex(Must(ReadFile(File("index"))))).size(), 8);
}

}  // namespace
}  // namespace darkmatter
