apiVersion: apps/v1
kind: Deployment
metadata:
  name: kifumill-worker
spec:
  # No replicas, so that a later apply does not undo `kubectl scale` or an autoscaler.
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: kifumill
          image: kifumill
          args:
            - selfplay
            - --server=http://kifumill-home:8080
            - --token_file=/etc/kifumill-tokens/tokens
            - --base_dir=/data
            - --run_forever
            - --listen=0.0.0.0:8080
          ports:
            - {name: http, containerPort: 8080}
          resources:
            # The CPU limit sets the number of threads.
            requests: {cpu: 2, memory: 1Gi}
            limits: {cpu: 2, memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: spool, mountPath: /data}
            - {name: tokens, mountPath: /etc/kifumill-tokens, readOnly: true}
          # A worker listens once it has its first model.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            failureThreshold: 360
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
      volumes:
        - name: spool
          emptyDir: {}
        - name: tokens
          secret: {secretName: kifumill-tokens}
