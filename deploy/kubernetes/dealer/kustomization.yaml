# A namespace of its own, since whoever can read the dealer's Secrets must not read the server's.
namespace: darkmatter-dealer
resources:
  - ../daemon
patches:
  - path: daemon.yaml
