# The run directory. Its storage class needs atomic renames and POSIX locks across nodes.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: kifumill-run
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 100Gi
