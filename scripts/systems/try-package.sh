#!/usr/bin/env bash
# Installs a .deb in a new minimal Debian, solves its sample there as an ordinary user, and removes it again.
#
#   sudo scripts/systems/try-package.sh PACKAGE.deb [SUITE]
#
# SUITE is the release that the package was built on, by default this machine's.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
package=${1:?usage: try-package.sh PACKAGE.deb [SUITE]}
suite=${2:-$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)}
# shellcheck source=scripts/systems/root.sh
source "$here/root.sh"
"$here/../setup.sh" systems

root=$(mktemp -d -p /var/tmp)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
make_root "$root/system" "$suite"
install -m 644 "$package" "$root/system/tmp/lktrack.deb"
in_root "$root/system" bash -euo pipefail <<'SCRIPT'
apt-get -qq update </dev/null
apt-get -qq install --no-install-recommends /tmp/lktrack.deb </dev/null >/dev/null
useradd --create-home user
runuser -u user -- bash -euc '
  cd
  walk=/usr/share/doc/lktrack/sample_videos/walk
  lktrack devices
  lktrack $walk/video.mp4 --out tracks.csv --report report.html --overlay overlay.mp4 --export colmap=scene
  lktrack compare $walk/groundtruth.tum tracks.trajectory.csv --max-ate 1%' </dev/null
dpkg --purge lktrack
test ! -e /usr/share/doc/lktrack
SCRIPT
echo "$package works on $suite."
