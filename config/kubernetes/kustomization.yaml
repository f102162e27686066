# Shares framelathe.conf out among pods with a GPU each. docs/fleet.md walks through it.
#   kubectl create secret generic framelathe --from-file=token
#   kubectl apply -k .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [service.yaml, statefulset.yaml]

# Where you have pushed the image of ../Containerfile.
images:
  - { name: framelathe, newName: framelathe, newTag: "0.1.0" }

# Its name ends with a hash, so a changed config restarts the pods, one by one.
configMapGenerator:
  - { name: framelathe, files: [framelathe.conf] }

# The N of --shard=I/N follows the number of replicas.
replacements:
  - source: { kind: StatefulSet, fieldPath: spec.replicas }
    targets:
      - select: { kind: StatefulSet }
        fieldPaths: ["spec.template.spec.containers.[name=framelathe].args.2"]
        options: { delimiter: /, index: 1 }
