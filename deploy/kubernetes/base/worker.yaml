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
      containers:
        - name: kifumill
          args:
            - selfplay
            - --flagfile=/etc/kifumill/run.flags
            - --base_dir=/data
            - --run_forever
            - --wait_for_model
            - --listen=0.0.0.0:8080
            # With a fixed seed, every pod and every restart would play the same games.
            - --seed=0
          ports:
            - {name: http, containerPort: 8080}
          resources:
            # The CPU limit sets the number of threads.
            requests: {cpu: 2, memory: 1Gi}
            limits: {cpu: 2, memory: 1Gi}
          # A worker listens once it has its first model.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            failureThreshold: 360
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
