// A party's TLS files, and the certificate authority that issues them. Keys are ECDSA P-256.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/base/secret.h"
#include "core/base/status.h"
#include "store/files.h"

namespace darkmatter {

// ca.pem, cert.pem and key.pem.
struct TlsFiles {
  std::string ca;
  std::string certificate;
  SecretBytes key;
};

// BadInput, naming the file, unless all three parse, the key is the certificate's, and the
// certificate is in date and comes from that authority.
StatusOr<TlsFiles> LoadTlsFiles(const Path& folder);
Status SaveTlsFiles(const Path& folder, const TlsFiles& files);

// The files ca.pem and ca-key.pem in admin/.
class Authority {
 public:
  static Authority Generate();
  // BadInput, naming the file, unless both parse and belong together.
  static StatusOr<Authority> Load(const Path& admin_folder);
  Status Save(const Path& admin_folder) const;

  // For both ends of a connection, under the loopback names and `hosts`, which ParseHost gave.
  TlsFiles IssueToDaemon(std::string_view party, std::span<const std::string> hosts) const;

  // For the client's end only, with `name` as the common name.
  TlsFiles IssueToClient(std::string_view name) const;

 private:
  Authority(std::string certificate, SecretBytes key);
  TlsFiles Issue(std::string_view common_name, const char* usage,
                 const std::string& alternative_names) const;

  std::string certificate_;
  SecretBytes key_;
};

}  // namespace darkmatter
