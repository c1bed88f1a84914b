namespace: darkmatter-server
resources:
  - ../daemon
  - network-policy.yaml
  - redis.yaml
patches:
  - path: daemon.yaml
