# What the server and the dealer have in common. Each adds its command, ports and mounts.
resources:
  - deployment.yaml
  - namespace.yaml
  - network-policy.yaml
  - service.yaml
