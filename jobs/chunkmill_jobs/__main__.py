from chunkmill_jobs.cli import main

main()
