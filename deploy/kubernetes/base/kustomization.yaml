# All roles on one shared volume. ../home needs none.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - volume.yaml
  - trainer.yaml
  - gather.yaml
  - worker.yaml
labels:
  - pairs:
      app.kubernetes.io/name: kifumill
    includeSelectors: true
configMapGenerator:
  - name: kifumill-flags
    files:
      - run.flags
patches:
  - path: pod.yaml
    target:
      kind: Deployment
