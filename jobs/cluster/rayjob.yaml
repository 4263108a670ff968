# Put in your image and your bucket, then:
#   kubectl create secret generic hspace-storage --from-literal=AWS_ACCESS_KEY_ID=... --from-literal=AWS_SECRET_ACCESS_KEY=...
#   kubectl apply -f jobs/cluster/rayjob.yaml
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: hspace
spec:
  entrypoint: hspace-gen generate hspace --out s3://your-bucket/hspace
  backoffLimit: 2  # each further try resumes
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    headGroupSpec:
      rayStartParams: {num-cpus: "0"}  # only the driver runs here
      template:
        spec:
          containers:
            - name: head
              image: your-registry/hspace-gen
              envFrom: [{secretRef: {name: hspace-storage}}]
              resources:
                limits: {cpu: "4", memory: 8Gi}
    workerGroupSpecs:
      - groupName: render
        replicas: 4
        minReplicas: 4
        maxReplicas: 4
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: worker
                image: your-registry/hspace-gen
                envFrom: [{secretRef: {name: hspace-storage}}]
                resources:
                  limits: {cpu: "16", memory: 64Gi, nvidia.com/gpu: "1"}
                volumeMounts: [{name: cache, mountPath: /cache/assets}]
            volumes: [{name: cache, emptyDir: {}}]
