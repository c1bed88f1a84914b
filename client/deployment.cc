#include "client/deployment.h"

#include "store/credential.h"
#include "store/home.h"

namespace darkmatter {

StatusOr<Deployment> Deployment::Load(const Path& client_folder) {
  DM_TRY(RequireFolder(client_folder));
  DM_ASSIGN(const ClientConfig config, LoadClientConfig(client_folder));
  DM_ASSIGN(const ClientCredential credential, ClientCredential::Load(client_folder));
  TlsFiles files;
  if (config.tls != TlsMode::kOff) {
    DM_ASSIGN(files, LoadTlsFiles(client_folder));
  }
  const auto endpoint = [&](const char* name, const std::string& address, std::string_view party) {
    Endpoint made = {name, address, config.tls, files, {}, config.timeout};
    std::string token = credential.BearerToken(party);
    Append(made.bearer, token);
    Wipe(token);
    return made;
  };

  Deployment deployment = {client_folder, config, credential.name(),
                           endpoint("server", config.server, kServerParty),
                           endpoint("dealer", config.dealer, kDealerParty)};
  *deployment.dealer_key = credential.SharedKey(kDealerParty);
  return deployment;
}

}  // namespace darkmatter
