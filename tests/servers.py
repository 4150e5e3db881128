"""Real servers on loopback: Ray, S3, and a proxy that delays or fails S3 requests."""

import http.client
import os
import random
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from chunkmill_jobs.ray_session import loopback

KEY, SECRET = "test-access-key", "test-secret-key"
NODE = {"num_cpus": 1, "object_store_memory": 200 << 20}


@contextmanager
def ray_cluster():
    import ray
    from ray.cluster_utils import Cluster

    class Nodes(Cluster):
        def add_worker(self, **extra):
            with loopback():
                return self.add_node(**NODE | extra)

    with loopback():
        head = NODE | {"num_cpus": 0, "include_dashboard": False}
        # Notice a dead node in seconds, not in the minute that a real network needs.
        head["_system_config"] = {"health_check_period_ms": 1000, "health_check_timeout_ms": 5000}
        cluster = Nodes(initialize_head=True, head_node_args=head)
    try:
        cluster.add_worker(num_gpus=1)  # a GPU in name only, to schedule the GPU pool on
        cluster.add_worker()
        with loopback():
            ray.init(cluster.address, log_to_driver=False)
        yield cluster
    finally:
        ray.shutdown()
        cluster.shutdown()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def s3_server(folder):
    """MinIO if the variable MINIO names its program, else moto. Yields the endpoint."""
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    if minio := os.getenv("MINIO"):
        command = [minio, "server", "--address", f"127.0.0.1:{port}", str(folder)]
    settings = {"ROOT_USER": KEY, "ROOT_PASSWORD": SECRET, "UPDATE": "off", "BROWSER": "off"}
    environment = os.environ | {f"MINIO_{name}": value for name, value in settings.items()}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, **quiet) as server:
        try:
            for _ in range(600):
                with suppress(OSError):
                    connection = http.client.HTTPConnection("127.0.0.1", port)
                    connection.request("GET", "/minio/health/cluster" if minio else "/")
                    if connection.getresponse().status == 200:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


class Proxy(ThreadingHTTPServer):
    """Forwards to an S3 server, after `delay` seconds, and fails a share of the requests.

    `refuse(method, path)` may return an S3 error, such as (503, "SlowDown"), to answer with.
    """

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, endpoint, failing=0.0, delay=0.0):
        super().__init__(("127.0.0.1", 0), _Forward)
        self.target = endpoint.removeprefix("http://")
        self.failing, self.delay, self.failures = failing, delay, 0
        self.refuse = lambda method, path: None
        self.random = random.Random(0)
        self.endpoint = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """Clients hang up whenever a test kills them."""


class _Forward(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    upstream = None

    def forward(self):
        proxy = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        time.sleep(proxy.delay)
        fault = None
        if proxy.random.random() < proxy.failing:
            proxy.failures += 1
            fault = proxy.random.choice(["slow down", "reset", "lost answer"])
        error = (503, "SlowDown") if fault == "slow down" else proxy.refuse(self.command, self.path)
        if error:
            text = f"<Error><Code>{error[1]}</Code><Message>{error[1]}</Message></Error>".encode()
            return self.answer(error[0], [("Content-Length", len(text))], text)
        if fault != "reset":
            self.upstream = self.upstream or http.client.HTTPConnection(proxy.target)
            headers = {k: v for k, v in self.headers.items() if k.lower() != "expect"}
            self.upstream.request(self.command, self.path, body, headers)
            response = self.upstream.getresponse()
            data = response.read()
        if fault:
            self.close_connection = True
            return None
        framing = ("transfer-encoding", "connection", "content-length")
        headers = [pair for pair in response.getheaders() if pair[0].lower() not in framing]
        length = response.getheader("Content-Length") or len(data)
        return self.answer(response.status, [*headers, ("Content-Length", length)], data)

    do_GET = do_PUT = do_POST = do_HEAD = do_DELETE = forward

    def answer(self, status, headers, data):
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)
