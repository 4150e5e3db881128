# Chunks for an E5 model, from one bucket to another. Credentials come from the AWS chain.
input: s3://my-documents/corpus
output: s3://my-tables/corpus
tokenizer: intfloat/e5-small-v2
prefix: "passage: "
overlap: 32
max_failure_rate: 0.02
