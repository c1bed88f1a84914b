apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-darkmatter
spec:
  podSelector:
    matchLabels: {app: darkmatter}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 6379}]
      to:
        - podSelector:
            matchLabels: {app: redis}
    # To any address, since clusters differ in where their DNS runs.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-redis
spec:
  podSelector:
    matchLabels: {app: redis}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 6379}]
      from:
        - podSelector:
            matchLabels: {app: darkmatter}
