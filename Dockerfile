# syntax=docker/dockerfile:1
FROM node:26-bookworm AS node

FROM rust:1.100-bookworm AS build
COPY --from=node /usr/local/bin/ /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules/ /usr/local/lib/node_modules/
WORKDIR /source
COPY . .
RUN binary="$(scripts/build)" && install --strip "$binary" /catchment

FROM debian:bookworm-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/* \
    && useradd --system catchment && install --directory --owner catchment --mode 700 /data
COPY --from=build /catchment /usr/local/bin/catchment
USER catchment
ENV CATCHMENT_DATA=/data CATCHMENT_LISTEN=0.0.0.0:3000
VOLUME /data
EXPOSE 3000
ENTRYPOINT ["catchment"]
CMD ["serve"]
