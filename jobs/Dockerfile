# From the root of a checkout: docker build -f jobs/Dockerfile -t chunkmill:0.1.0 .
FROM rayproject/ray:2.61.0-py311-cpu
COPY --chown=ray pyproject.toml constraints.txt README.md LICENSE chunkmill/
COPY --chown=ray transforms chunkmill/transforms
COPY --chown=ray jobs chunkmill/jobs
RUN cd chunkmill && pip install --no-cache-dir -c constraints.txt ".[cluster]"
