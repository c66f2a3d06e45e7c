# `make dist` runs nfpm on this in the folder of an unpacked archive.
name: onceover
arch: ${ARCH}
version: ${DEB_VERSION}
version_schema: none
section: web
priority: optional
maintainer: The Onceover maintainers
description: |
  Self-hosted webhook inbox
  Onceover verifies each webhook, stores each event once, and forwards it to
  your app.
depends: [ca-certificates]
deb:
  predepends: [passwd]
contents:
  - src: onceover
    dst: /usr/bin/onceover
  - src: docs/deploy/onceover.service
    dst: /usr/lib/systemd/system/onceover.service
  - src: docs/deploy/onceover.socket
    dst: /usr/lib/systemd/system/onceover.socket
  # systemd reads this one as root.
  - src: docs/deploy/onceover.env.example
    dst: /etc/onceover/onceover.env
    type: config
    file_info: {mode: 0600}
  - src: docs/deploy/onceover.yaml
    dst: /etc/onceover/onceover.yaml
    type: config
    file_info: {mode: 0640, group: onceover}
  - src: README.md
    dst: /usr/share/doc/onceover/README.md
  - src: docs
    dst: /usr/share/doc/onceover/docs
    type: tree
scripts:
  preinstall: docs/deploy/debian/preinst
  postinstall: docs/deploy/debian/postinst
  preremove: docs/deploy/debian/prerm
  postremove: docs/deploy/debian/postrm
