# What the pods of all roles have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-deployment
spec:
  template:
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
        - name: kifumill
          image: kifumill
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: run, mountPath: /data}
            - {name: flags, mountPath: /etc/kifumill, readOnly: true}
      volumes:
        - name: run
          persistentVolumeClaim: {claimName: kifumill-run}
        - name: flags
          configMap: {name: kifumill-flags}
