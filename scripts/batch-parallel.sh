#!/usr/bin/env bash
# Spreads `lktrack batch` over machines that share their files, with GNU parallel.
#
#   batch-parallel.sh HOST,HOST,... SHARDS BATCH-ARGUMENTS...
#
# A host is an ssh login, or : for this machine. Each runs one shard at a time, so more shards than hosts even
# out the load. Finished clips are skipped, so the same command resumes. LKTRACK names the program.
set -euo pipefail
if (($# < 3)) || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: batch-parallel.sh HOST,HOST,... SHARDS BATCH-ARGUMENTS..." >&2
  exit 2
fi

# The arguments travel in a variable, where parallel cannot take a {} in a file's name for its own.
# shellcheck disable=SC2016,SC2089 # $0 is the shard, on the host
printf -v LKTRACK_SHARD_COMMAND 'cd %q && exec %q batch --skip-existing --shard "$0/%d" %s' \
  "$PWD" "${LKTRACK:-lktrack}" "$2" "$(printf '%q ' "${@:3}")"
# shellcheck disable=SC2090 # bash -c reads its quotes
export LKTRACK_SHARD_COMMAND
# shellcheck disable=SC2016 # the host's shell expands it
seq "$2" | parallel --sshlogin "$1" --jobs 1 --line-buffer --env LKTRACK_SHARD_COMMAND \
  'bash -c "$LKTRACK_SHARD_COMMAND" {}' || exit 7
