# From the top of the repository: docker build --file deploy/Dockerfile --tag driftline .
FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path crates/cli --root /usr/local

FROM debian:bookworm-slim
COPY --from=build /usr/local/bin/driftline /usr/local/bin/
RUN install --directory --owner 65532 --mode 700 /state
USER 65532
VOLUME /state
EXPOSE 8750
# On this address it starts only with a token, in DRIFTLINE_TOKEN or --token-file.
ENTRYPOINT ["driftline", "serve", "--dir", "/state", "--host", "0.0.0.0"]
