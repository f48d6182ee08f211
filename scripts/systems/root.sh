# shellcheck shell=bash
# Functions that make a minimal Debian in a folder and run commands in it. They need root.

# make_root FOLDER SUITE installs from the mirror that MIRROR names, or from debootstrap's own.
make_root() {
  [[ ! -e $1/ready ]] || return 0
  rm -rf "$1"
  mkdir -p "$1"
  debootstrap --variant=minbase "$2" "$1" ${MIRROR:+"$MIRROR"} >/dev/null
  # The root reaches the network as this machine does, and starts no services.
  apt-config dump Acquire >"$1/etc/apt/apt.conf.d/99host"
  cp /etc/ssl/certs/ca-certificates.crt "$1/etc/host-certificates.crt"
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$1/usr/sbin/policy-rc.d"
  touch "$1/ready"
}

# in_root FOLDER COMMAND... keeps its mounts in a namespace of their own, so that none outlives it.
in_root() {
  # shellcheck disable=SC2016 # the inner shell expands them
  unshare --mount sh -ec 'for tree in dev proc sys; do mount --rbind "/$tree" "$0/$tree"; done; exec chroot "$0" "$@"' \
    "$1" env -i HOME=/root PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
    PIP_CERT=/etc/host-certificates.crt JOBS="${JOBS:-$(nproc)}" "${@:2}"
}
