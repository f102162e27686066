# Headless, since each shard has other cameras: ask framelathe-0.framelathe:8750, framelathe-1.framelathe:8750...
apiVersion: v1
kind: Service
metadata:
  name: framelathe
  labels: { app.kubernetes.io/name: framelathe }
spec:
  clusterIP: None
  selector: { app.kubernetes.io/name: framelathe }
  ports:
    - { name: http, port: 8750, targetPort: http }
