apiVersion: batch/v1
kind: CronJob
metadata:
  name: kifumill-gather
  labels: {app.kubernetes.io/name: kifumill}
spec:
  schedule: "*/10 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # The next pass takes whatever this one leaves.
      backoffLimit: 0
      template:
        metadata:
          labels: {app.kubernetes.io/name: kifumill, app.kubernetes.io/component: gather}
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            runAsGroup: 10001
            fsGroup: 10001
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: kifumill
              image: kifumill
              args:
                - gather
                - --flagfile=/etc/kifumill/run.flags
                - --base_dir=/data
                - --interval=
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
          volumes:
            - name: run
              persistentVolumeClaim: {claimName: kifumill-run}
            - name: flags
              configMap: {name: kifumill-flags}
