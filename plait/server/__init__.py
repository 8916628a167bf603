"""The gRPC service and the HTTP front."""
