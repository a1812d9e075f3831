apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: kifumill-home
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 100Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kifumill-home
spec:
  # The run directory admits one at a time.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/component: home}
  template:
    metadata:
      labels: {app.kubernetes.io/component: home}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise each start of a pod would visit every file of the run.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: gather
          image: kifumill
          args:
            - gather
            - --interval=2s
            - --flagfile=/etc/kifumill/run.flags
            - --base_dir=/data
            - --listen=0.0.0.0:8080
            - --token_file=/etc/kifumill-tokens/tokens
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: 1, memory: 2Gi}
            limits: {cpu: 2, memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: run, mountPath: /data}
            - {name: flags, mountPath: /etc/kifumill, readOnly: true}
            - {name: tokens, mountPath: /etc/kifumill-tokens, readOnly: true}
          startupProbe:
            tcpSocket: {port: http}
            failureThreshold: 60
          # /healthz fails with a pass, as on a full disk, which no restart would cure.
          livenessProbe:
            tcpSocket: {port: http}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
        - name: trainer
          image: kifumill
          args:
            - train
            - --flagfile=/etc/kifumill/run.flags
            - --base_dir=/data
            - --listen=0.0.0.0:8081
          ports:
            - {name: trainer, containerPort: 8081}
          resources:
            requests: {cpu: 4, memory: 4Gi}
            limits: {cpu: 4, memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: run, mountPath: /data}
            - {name: flags, mountPath: /etc/kifumill, readOnly: true}
          startupProbe:
            tcpSocket: {port: trainer}
            failureThreshold: 60
          livenessProbe:
            tcpSocket: {port: trainer}
          readinessProbe:
            httpGet: {path: /healthz, port: trainer}
      volumes:
        - name: run
          persistentVolumeClaim: {claimName: kifumill-home}
        - name: flags
          configMap: {name: kifumill-flags}
        - name: tokens
          secret: {secretName: kifumill-tokens}
---
apiVersion: v1
kind: Service
metadata:
  name: kifumill-home
spec:
  selector: {app.kubernetes.io/component: home}
  # Workers go on, and the status page is wanted most, when something is wrong.
  publishNotReadyAddresses: true
  ports:
    - {name: http, port: 8080, targetPort: http}
