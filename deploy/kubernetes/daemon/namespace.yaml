apiVersion: v1
kind: Namespace
metadata:
  name: darkmatter
  labels:
    pod-security.kubernetes.io/enforce: restricted
