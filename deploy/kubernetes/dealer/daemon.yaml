apiVersion: apps/v1
kind: Deployment
metadata:
  name: darkmatter
spec:
  template:
    spec:
      containers:
        - name: darkmatter
          command: [darkmatter-dealer]
          ports:
            - {name: grpc, containerPort: 7608}
            - {name: metrics, containerPort: 7618}
          readinessProbe:
            exec: {command: [darkmatter-dealer, --check]}
          volumeMounts:
            - {name: folder, mountPath: /var/lib/darkmatter/dealer, readOnly: true}
            - {name: clients, mountPath: /var/lib/darkmatter/dealer/clients, readOnly: true}
---
apiVersion: v1
kind: Service
metadata:
  name: darkmatter
spec:
  ports:
    - {name: grpc, port: 7608}
    - {name: metrics, port: 7618}
