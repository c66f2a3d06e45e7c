FROM golang:1.27 AS build
WORKDIR /src
COPY . .
ARG VERSION=dev
RUN make build VERSION=$VERSION && mkdir /data

FROM gcr.io/distroless/static-debian13:nonroot
COPY --from=build /src/bin/onceover /onceover
COPY --from=build --chown=nonroot:nonroot /data /pb_data
# The default data folder is ./pb_data, so every command finds the volume.
WORKDIR /
VOLUME /pb_data
ENV PORT=8090
EXPOSE 8090
ENTRYPOINT ["/onceover"]
CMD ["serve"]
