# kubectl apply -k docs/deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [kubernetes.yaml]
images:
  # Where you pushed the image.
  - name: onceover
    newName: registry.example.com/onceover
    newTag: VERSION
# Its name changes with the file, so an edit starts a new pod.
configMapGenerator:
  - name: onceover
    files: [onceover.yaml]
