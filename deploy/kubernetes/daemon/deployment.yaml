apiVersion: apps/v1
kind: Deployment
metadata:
  name: darkmatter
spec:
  replicas: 2
  # A rollout outlasts the cluster's DNS cache, so clients always know of a pod that is alive.
  minReadySeconds: 30
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: darkmatter}
  template:
    metadata:
      labels: {app: darkmatter}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15 # drain_seconds in config.toml, plus 5
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001 # root owns a Secret's files, so they are read through their group
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: darkmatter}
      containers:
        - name: darkmatter
          image: darkmatter:local
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 2Gi} # gRPC's buffers alone may reach 1 GiB
          # Kubernetes's own gRPC probe has no TLS, so each party adds its --check.
          readinessProbe: {periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 2}
          # This answers while Redis is down, which no restart would cure.
          livenessProbe:
            httpGet: {path: /metrics, port: metrics}
            periodSeconds: 10
            timeoutSeconds: 5
      volumes:
        - name: folder
          secret: {secretName: darkmatter, defaultMode: 0440}
        - name: clients
          secret: {secretName: darkmatter-clients, defaultMode: 0440}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: darkmatter
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: darkmatter}
