"""Exit with 0 if the server at HOST:PORT says that it is serving. Docker has no gRPC probe of its own."""

import sys

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

with grpc.insecure_channel(sys.argv[1], [("grpc.enable_http_proxy", 0)]) as channel:
    try:
        reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=10)
    except grpc.RpcError as error:
        sys.exit(error.details())
sys.exit(reply.status != health_pb2.HealthCheckResponse.SERVING)
