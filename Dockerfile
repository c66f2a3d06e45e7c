# `make image` runs this stage's command on the host and builds only the last stage, so both give the same image.
FROM golang:1.27 AS build
WORKDIR /src
COPY . .
ARG VERSION=dev
RUN make image-files VERSION=$VERSION IMAGE_DIR=/image

FROM scratch
COPY --from=build /image/root/ /
COPY --from=build --chown=65532:65532 /image/data /pb_data
# A number, since Kubernetes cannot tell whether a name is root.
USER 65532:65532
# The default data folder is ./pb_data, so every command finds the volume.
WORKDIR /
VOLUME /pb_data
ENV PORT=8090
EXPOSE 8090
ENTRYPOINT ["/onceover"]
CMD ["serve"]
