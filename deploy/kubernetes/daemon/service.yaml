# Headless: its name resolves to every ready pod, and clients go round robin among them.
apiVersion: v1
kind: Service
metadata:
  name: darkmatter
  labels: {app: darkmatter}
spec:
  clusterIP: None
  selector: {app: darkmatter}
