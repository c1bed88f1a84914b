// The config.toml files that `init` and `client add` write.
#include <fmt/format.h>

#include "store/config.h"

namespace darkmatter {
namespace {

std::string DaemonSettings(std::string_view role, std::string_view listen, TlsMode tls) {
  return fmt::format(R"(# Settings of darkmatter-{}. It reads them when it starts.
version = 1

# HOST:PORT. Other hosts can connect to 0.0.0.0 or [::], but not to 127.0.0.1.
listen = "{}"

# "server" is TLS, "mutual" also asks each client for its certificate, and "off" is no TLS.
tls = "{}"
)",
                     role, listen, Name(tls));
}

std::string LimitsTable() {
  const Limits limits;
  return fmt::format(R"(
# What each client may hold, so that none can exhaust memory or starve another.
[limits]
# Open streams.
streams = {}
# Lots of correlated randomness outstanding at once.
lots = {}
# Evaluations in one lot, at most 65536.
lot_evaluations = {}
# The size of one message, from 64 KiB to 64 MiB.
message_bytes = {}
# How long a stream may stay silent before it is closed.
idle_seconds = {}
)",
                     limits.streams, limits.lots, limits.lot_evaluations, limits.message_bytes,
                     limits.idle.count());
}

}  // namespace

std::string NewDealerConfig(std::string_view listen, TlsMode tls) {
  return DaemonSettings("dealer", listen, tls) + LimitsTable();
}

std::string NewServerConfig(std::string_view listen, TlsMode tls) {
  const ServerConfig defaults;
  return fmt::format(R"({}
# Where each key's count of evaluations is kept. A relative path starts from this folder, which
# itself may be read-only.
state_dir = "{}"

# With Redis, replicas share their quotas and counts, and quotas survive a restart. The form is
# redis://[[user]:password@]host:port[/db].
# redis = "redis://localhost:6379"
{}# Tweaks whose quota is in use at once.
tweaks = {}
)",
                     DaemonSettings("server", listen, tls), defaults.state_dir.string(),
                     LimitsTable(), defaults.max_tweaks);
}

std::string NewClientConfig(std::string_view server, std::string_view dealer, TlsMode tls) {
  const ClientConfig defaults;
  return fmt::format(R"(# Settings of a darkmatter client.
version = 1

# HOST:PORT. Each host must be one that the daemon's certificate names.
server = "{}"
dealer = "{}"

# As at the daemons: "server", "mutual" or "off".
tls = "{}"

# The deadline on each wait for the server or the dealer.
timeout_seconds = {}

# How long a job that has made progress waits for the service to come back.
retry_seconds = {}

# Streams that a bulk job runs side by side. 0 chooses by the number of cores.
streams = {}

# The keys that a password record may name. New records use the first.
password_keys = ["{}"]

# The cost of Argon2id in new password records.
[argon2]
memory_kib = {}
passes = {}
)",
                     server, dealer, Name(tls), defaults.timeout.count(), defaults.retry.count(),
                     defaults.streams, fmt::join(defaults.password_keys, R"(", ")"),
                     defaults.argon2_memory_kib, defaults.argon2_passes);
}

}  // namespace darkmatter
