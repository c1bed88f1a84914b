apiVersion: apps/v1
kind: Deployment
metadata:
  name: darkmatter
spec:
  template:
    spec:
      containers:
        - name: darkmatter
          command: [darkmatter-server]
          ports:
            - {name: grpc, containerPort: 7600}
            - {name: metrics, containerPort: 7610}
          readinessProbe:
            exec: {command: [darkmatter-server, --check]}
          volumeMounts:
            - {name: folder, mountPath: /var/lib/darkmatter/server, readOnly: true}
            - {name: clients, mountPath: /var/lib/darkmatter/server/clients, readOnly: true}
            - {name: keys, mountPath: /var/lib/darkmatter/server/keys, readOnly: true}
            - {name: state, mountPath: /var/lib/darkmatter/state}
      volumes:
        - name: keys
          secret: {secretName: darkmatter-keys, defaultMode: 0440}
        - name: state # the counts that last are in Redis
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: darkmatter
spec:
  ports:
    - {name: grpc, port: 7600}
    - {name: metrics, port: 7610}
