#include "store/tls.h"

#include "tests/support/support.h"

namespace darkmatter {
namespace {

class Tls : public testing::Test {
 protected:
  StatusOr<TlsFiles> SaveAndLoad(const TlsFiles& files) const {
    DM_TRY(SaveTlsFiles(scratch_.path(), files));
    return LoadTlsFiles(scratch_.path());
  }

  const ScratchFolder scratch_;
  const Authority authority_ = Authority::Generate();
  const TlsFiles good_ = authority_.IssueToClient("alice");
};

TEST_F(Tls, AStoredAuthorityIssuesUnderTheSameRoot) {
  ASSERT_OK(authority_.Save(scratch_.path()));
  const TlsFiles files = Must(Authority::Load(scratch_.path())).IssueToDaemon("dealer", {});
  EXPECT_THAT(Must(SaveAndLoad(files)), testing::FieldsAre(good_.ca, files.certificate, files.key));

  ASSERT_OK(ReplaceFile(scratch_.path() / "ca-key.pem", good_.key));
  EXPECT_TRUE(Fails(Authority::Load(scratch_.path()), BadInput, "ca-key.pem is not the key"));
}

TEST_F(Tls, NamesTheFileThatIsWrong) {
  const auto& [ca, certificate, key] = good_;
  const TlsFiles stranger = Authority::Generate().IssueToClient("alice");
  EXPECT_TRUE(Fails(LoadTlsFiles(scratch_.path()), BadInput, "ca.pem: No such file"));
  EXPECT_TRUE(Fails(SaveAndLoad({"", certificate, key}), BadInput, "ca.pem holds no"));
  EXPECT_TRUE(
      Fails(SaveAndLoad({ca, certificate.substr(0, 200), key}), BadInput, "cert.pem holds no"));
  EXPECT_TRUE(Fails(SaveAndLoad({ca, certificate, {}}), BadInput, "key.pem holds no"));
  EXPECT_TRUE(
      Fails(SaveAndLoad({ca, certificate, stranger.key}), BadInput, "key.pem is not the key"));
  EXPECT_TRUE(
      Fails(SaveAndLoad({stranger.ca, certificate, key}), BadInput, "cert.pem is not valid"));
}

TEST_F(Tls, DetectsDamageToThePrivateScalar) {
  TlsFiles files = good_;
  // The scalar is bytes 36 to 67 of the PKCS #8 encoding, so base64 digits 48 to 90.
  uint8_t& digit = files.key[ByteView(files.key).chars().find('\n') + 1 + 60];
  digit = digit == 'A' ? 'B' : 'A';
  EXPECT_TRUE(Fails(SaveAndLoad(files), BadInput, "key.pem holds no sound"));
}

}  // namespace
}  // namespace darkmatter
