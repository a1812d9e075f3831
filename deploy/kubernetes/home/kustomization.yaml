# One pod with the run on an ordinary volume, and workers that join it over HTTP. It needs a Secret
# called kifumill-tokens, with the file "tokens".
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - home.yaml
  - worker.yaml
labels:
  - pairs:
      app.kubernetes.io/name: kifumill
    includeSelectors: true
configMapGenerator:
  - name: kifumill-flags
    files:
      - run.flags
