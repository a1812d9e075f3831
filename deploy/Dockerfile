# From the top of the repository: docker build --file deploy/Dockerfile --tag kifumill .

FROM debian:12-slim AS build
COPY . /src
RUN /src/scripts/package

FROM debian:12-slim
COPY --from=build /src/build/packages/kifumill_*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/kifumill_*.deb \
    && rm -rf /tmp/kifumill_*.deb /var/lib/apt/lists/* \
    && install -d -o 10001 -g 10001 /data
USER 10001:10001
WORKDIR /data
ENTRYPOINT ["kifumill"]
