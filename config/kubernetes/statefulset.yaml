apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: framelathe
  labels: { app.kubernetes.io/name: framelathe }
spec:
  # Change it here, and not with 'kubectl scale': every shard must know the count.
  replicas: 3
  serviceName: framelathe
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels: { app.kubernetes.io/name: framelathe }
  template:
    metadata:
      labels: { app.kubernetes.io/name: framelathe }
    spec:
      # runtimeClassName: nvidia   # Where that is not the nodes' default runtime.
      automountServiceAccountToken: false
      enableServiceLinks: false
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: framelathe
          image: framelathe
          args: [run, /etc/framelathe/framelathe.conf, "--shard=$(SHARD)/3"]
          env:
            - name: SHARD
              valueFrom:
                fieldRef: { fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']" }
            - { name: CREDENTIALS_DIRECTORY, value: /run/credentials }
            # Without video there is no NVDEC or NVENC.
            - { name: NVIDIA_DRIVER_CAPABILITIES, value: "compute,video,utility" }
          ports:
            - { name: http, containerPort: 8750 }
          # A camera or server that is away fails none of these.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          # No limit on the CPU: a throttled encoder drops frames.
          resources:
            requests: { cpu: "2", memory: 4Gi }
            limits: { memory: 8Gi, nvidia.com/gpu: 1 }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/framelathe, readOnly: true }
            - { name: credentials, mountPath: /run/credentials, readOnly: true }
            - { name: recordings, mountPath: /var/lib/framelathe }
            - { name: cache, mountPath: /var/cache/framelathe }
      volumes:
        - { name: config, configMap: { name: framelathe } }
        - { name: credentials, secret: { secretName: framelathe, defaultMode: 0440 } }
        - { name: cache, emptyDir: {} }
  volumeClaimTemplates:
    - metadata: { name: recordings }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 100Gi }
