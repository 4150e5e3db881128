# chunkmill run --config jobs/local.yaml
input: examples/documents
output: out
