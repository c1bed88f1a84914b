# Replicas of the server and the dealer, with quotas in Redis. See docs/kubernetes.md.
resources:
  - dealer
  - server
