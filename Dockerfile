# The programs, in an image that runs as the user `darkmatter`. See docs/docker.md.

# Any image of Debian 12.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
# A folder of the build context with programs already built for Debian 12, to skip the compiler.
# It is a condition and not a stage, because Docker's classic builder runs even unused stages.
ARG PREBUILT=
WORKDIR /src
COPY scripts/install-packages scripts/
RUN [ -n "$PREBUILT" ] || scripts/install-packages build
COPY . .
RUN if [ -z "$PREBUILT" ]; then \
      cmake -S . -B build -G Ninja -DDARKMATTER_TESTS=OFF -DDARKMATTER_BENCHMARKS=OFF && \
      cmake --build build --parallel "$(nproc)" \
        --target darkmatter darkmatter-dealer darkmatter-server darkmatter-two-party; \
    fi
RUN cd "${PREBUILT:-build/bin}" && \
    install -D --target-directory /out \
      darkmatter darkmatter-dealer darkmatter-server darkmatter-two-party

FROM ${BASE}
COPY scripts/install-packages /tmp/
RUN /tmp/install-packages run && \
    apt-get clean && rm -rf /tmp/install-packages /var/lib/apt/lists/* && \
    groupadd --gid 10001 darkmatter && \
    useradd --uid 10001 --gid darkmatter --no-log-init --shell /usr/sbin/nologin darkmatter && \
    install -d -o darkmatter -g darkmatter /var/lib/darkmatter
COPY --from=build /out/ /usr/local/bin/
COPY --from=build /src/scripts/init-volumes /src/scripts/prepare-replicas /usr/local/libexec/
USER 10001:10001
ENV DARKMATTER_HOME=/var/lib/darkmatter
WORKDIR /var/lib/darkmatter
# A library that is missing fails the build here, and not the first start.
RUN darkmatter --version && darkmatter-dealer --version && darkmatter-server --version && \
    darkmatter-two-party --help >/dev/null
CMD ["darkmatter", "--help"]
