# A KubeRay job: `kubectl apply -f jobs/rayjob.yaml`. See docs/clusters.md.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: chunkmill
spec:
  entrypoint: chunkmill run --config /home/ray/chunkmill/jobs/s3.yaml
  shutdownAfterJobFinishes: true
  backoffLimit: 2  # a retry resumes
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions: {mode: token}
    enableInTreeAutoscaling: true
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"
        disable-usage-stats: "true"
      template:
        spec:
          serviceAccountName: chunkmill  # bound to a role that reaches the buckets
          containers:
            - name: ray-head
              image: chunkmill:0.1.0  # built from jobs/Dockerfile, in your registry
              resources:
                requests: {cpu: "2", memory: 8Gi}
                limits: {cpu: "2", memory: 8Gi}
    workerGroupSpecs:
      - groupName: cpu
        replicas: 1
        minReplicas: 0
        maxReplicas: 50
        rayStartParams: {}
        template:
          spec:
            serviceAccountName: chunkmill
            containers:
              - name: ray-worker
                image: chunkmill:0.1.0
                resources:
                  requests: {cpu: "8", memory: 24Gi}
                  limits: {cpu: "8", memory: 24Gi}
