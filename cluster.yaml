# A Ray cluster on AWS. From the root of a checkout: `ray up cluster.yaml`. See docs/clusters.md.
cluster_name: chunkmill
max_workers: 50
upscaling_speed: 4.0
idle_timeout_minutes: 3

provider:
  type: aws
  region: us-east-1  # the region of your buckets
  cache_stopped_nodes: false  # spot instances cannot be stopped

auth:
  ssh_user: ubuntu

docker:
  image: rayproject/ray:2.61.0-py311-cpu
  container_name: chunkmill
  run_options: ["--ulimit nofile=65536:65536"]

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # it plans and commits, and takes no documents
    node_config:
      InstanceType: m7i.xlarge
      # No keys: this profile reads the input, writes the output and starts workers.
      IamInstanceProfile: {Name: chunkmill-head}
      BlockDeviceMappings: &disk
        - {DeviceName: /dev/sda1, Ebs: {VolumeSize: 150, VolumeType: gp3, Encrypted: true}}
  cpu:
    min_workers: 0
    max_workers: 50
    resources: {}
    node_config:
      InstanceType: m7a.4xlarge  # 16 cores with 4 GB each
      InstanceMarketOptions: {MarketType: spot}
      IamInstanceProfile: {Name: chunkmill-worker}
      BlockDeviceMappings: *disk
  # Starts only for `--gpus N`. Add the `models` or `embed` extra to the install line below.
  gpu:
    min_workers: 0
    max_workers: 4
    resources: {}
    docker:
      worker_image: rayproject/ray:2.61.0-py311-gpu
    node_config:
      InstanceType: g6.2xlarge
      InstanceMarketOptions: {MarketType: spot}
      IamInstanceProfile: {Name: chunkmill-worker}
      BlockDeviceMappings: *disk

file_mounts:
  ~/chunkmill: .
rsync_exclude: ["**/.git", "**/.git/**"]
rsync_filter: [.gitignore]

setup_commands:
  - cd ~/chunkmill && pip install -c constraints.txt ".[cluster]"
head_setup_commands: []

head_start_ray_commands:
  - ray stop
  - >-
    ray start --head --port=6379 --object-manager-port=8076 --dashboard-host=127.0.0.1
    --autoscaling-config=~/ray_bootstrap_config.yaml --disable-usage-stats
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379 --object-manager-port=8076
