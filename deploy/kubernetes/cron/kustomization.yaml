# Gather as a CronJob in place of the daemon. There is then no status page.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - gather.yaml
patches:
  - patch: |
      $patch: delete
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: kifumill-gather}
  - patch: |
      $patch: delete
      apiVersion: v1
      kind: Service
      metadata: {name: kifumill-gather}
