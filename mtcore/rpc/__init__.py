"""The gRPC stubs, generated at build time, and conversions to the core types."""
