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
          resources:
            requests: {cpu: 4, memory: 4Gi}
            limits: {cpu: 4, memory: 4Gi}
