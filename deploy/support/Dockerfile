# Debian's Redis and HAProxy, for the compose profile `replicas` and the Kubernetes manifests.

ARG BASE=debian:12-slim

FROM ${BASE}
RUN apt-get -qq update && \
    DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends haproxy redis-server && \
    apt-get clean && rm -rf /var/lib/apt/lists/*
# The user who owns darkmatter's volumes.
USER 10001:10001
