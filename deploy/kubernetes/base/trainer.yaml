apiVersion: apps/v1
kind: Deployment
metadata:
  name: kifumill-trainer
spec:
  # The run directory admits one at a time.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/component: trainer}
  template:
    metadata:
      labels: {app.kubernetes.io/component: trainer}
    spec:
      containers:
        - name: kifumill
          args:
            - train
            - --flagfile=/etc/kifumill/run.flags
            - --base_dir=/data
            - --listen=0.0.0.0:8080
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: 4, memory: 4Gi}
            limits: {cpu: 4, memory: 4Gi}
          startupProbe:
            tcpSocket: {port: http}
            failureThreshold: 60
          # /healthz also fails while chunks cannot be read, which no restart would cure.
          livenessProbe:
            tcpSocket: {port: http}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
