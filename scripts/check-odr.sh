#!/usr/bin/env bash
# Fails if the library and the program define two different types of one name, which the linker lets pass.
#
#   scripts/check-odr.sh FOLDER
#
# FOLDER is a build by g++ with -flto. It should have -O0 too, since the optimiser drops the uses of a type
# that it inlines.
set -euo pipefail
folder=${1:?usage: check-odr.sh FOLDER}
if ! grep -q '^CMAKE_CXX_FLAGS[A-Z_]*:.*-flto' "$folder/CMakeCache.txt"; then
  echo "check-odr.sh: $folder was not built with -flto, so its objects do not describe their types" >&2
  exit 2
fi

# The build's own list, since the folder may also hold objects of sources that are gone.
mapfile -t objects < <(ninja -C "$folder" -t commands lktrack lktrack_api | sed -n 's/.* -o \([^ ]*\.cpp\.o\) .*/\1/p')
cd "$folder"
# A partial link compares the types of all objects, and generates no code.
g++ -r -flto -Wodr -Werror=odr -Werror=lto-type-mismatch "${objects[@]}" -o odr.o
rm odr.o
echo "The ${#objects[@]} objects keep the one-definition rule."
