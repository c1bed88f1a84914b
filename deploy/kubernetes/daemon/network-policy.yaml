apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-all
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-darkmatter
spec:
  podSelector:
    matchLabels: {app: darkmatter}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: grpc}]
      from:
        - namespaceSelector:
            matchLabels: {darkmatter-client: "true"}
    - ports: [{port: metrics}]
      from:
        - namespaceSelector:
            matchLabels: {darkmatter-monitoring: "true"}
