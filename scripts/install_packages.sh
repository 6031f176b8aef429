#!/bin/sh
# Installs those of the named Debian packages that are missing, and says so.
set -eu

if ! command -v dpkg-query >/dev/null; then
  echo "Not a Debian system: make sure that you have the equivalents of $*"
  exit 0
fi
missing=
for package in "$@"; do
  dpkg-query --show --showformat '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing missing system packages:$missing"
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
