"""The figures of docs/benchmarks.md. Everything runs against a judge on loopback."""
