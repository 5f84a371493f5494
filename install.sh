#!/bin/sh
# Installs binaries of OMX in Go from a release, after checking their SHA-256.
set -eu

# A release's own copy of this script has that release's address here.
release_url=''

usage() {
	cat <<'END'
usage: install.sh [BINARY...]

BINARY is omx (the default), another binary such as omx-mcp-state, or all.
  BINDIR                       where to install; ~/.local/bin by default
  OMX_NATIVE_RELEASE_BASE_URL  the folder to download from, in place of this script's release
END
}

fail() {
	echo "install.sh: $*; nothing was installed" >&2
	exit 1
}

find_platform() {
	case $(uname -s) in
	Linux) system=linux ;;
	Darwin) system=darwin ;;
	*) fail "this script is for Linux and macOS, not $(uname -s): unpack an archive by hand" ;;
	esac
	case $(uname -m) in
	x86_64 | amd64) platform=${system}_amd64 ;;
	aarch64 | arm64) platform=${system}_arm64 ;;
	*) fail "there is no release for $(uname -m): build from source with \"make install\"" ;;
	esac
}

find_release() {
	url=${OMX_NATIVE_RELEASE_BASE_URL:-$release_url}
	url=${url%/}
	[ -n "$url" ] || fail "this copy belongs to no release: use a release's install.sh, or set OMX_NATIVE_RELEASE_BASE_URL"
	printf '%s\n' "$url" | grep -Eq '^(https://|http://(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?(/|$))' ||
		fail "$url is refused: downloads need HTTPS, except on loopback"
}

download() { # file
	curl --fail --silent --show-error --location --proto-redir =https --globoff \
		--connect-timeout 10 --speed-limit 1 --speed-time 30 --output "$scratch/$1" "$url/$1" ||
		fail "$url/$1 could not be downloaded"
}

sha256() { # file
	if command -v sha256sum >/dev/null; then sha256sum <"$1"; else shasum -a 256 <"$1"; fi | cut -d ' ' -f 1
}

# released prints the binaries that the release has for this platform.
released() {
	sed -n "/ omx-all_/d; s/^[0-9a-f]*  \(.*\)_$platform\.tar\.gz\$/\1/p" "$scratch/SHA256SUMS"
}

# unpack puts one checked binary in the staging folder.
unpack() { # binary
	archive=${1}_$platform.tar.gz
	released | grep -qxF -- "$1" ||
		fail "the release has no $1 for $platform (it has: $(released | paste -s -d ' ' -))"
	download "$archive"
	grep -qxF "$(sha256 "$scratch/$archive")  $archive" "$scratch/SHA256SUMS" ||
		fail "SHA-256 mismatch for $archive"
	tar -xzOf "$scratch/$archive" "$1" >"$staging/$1" || fail "$archive does not hold $1"
	chmod 755 "$staging/$1"
	"$staging/$1" --version >/dev/null </dev/null || fail "$1 does not run on this machine"
}

clean_up() {
	rm -rf "$scratch" "$staging"
	[ -n "$had_bindir" ] || rmdir "$bindir" 2>/dev/null || true
}

main() {
	case ${1-} in
	-h | --help) usage && return ;;
	-*) usage >&2 && exit 2 ;;
	esac
	command -v curl >/dev/null || fail "curl is needed"
	find_platform
	find_release

	bindir=${BINDIR:-$HOME/.local/bin}
	scratch='' staging='' had_bindir=''
	[ ! -d "$bindir" ] || had_bindir=yes
	trap clean_up EXIT
	trap 'exit 1' HUP INT TERM
	scratch=$(mktemp -d)
	download SHA256SUMS
	[ -n "$(released)" ] || fail "the release has nothing for $platform"
	# shellcheck disable=SC2046 # the names have no spaces
	case $* in
	'') set -- omx ;;
	all) set -- $(released) ;;
	esac

	# Staged in the target folder, a binary appears whole, and one that is running can be replaced.
	mkdir -p "$bindir"
	bindir=$(cd "$bindir" && pwd)
	staging=$(mktemp -d "$bindir/.omx-install.XXXXXX")
	for binary; do
		unpack "$binary"
	done
	for file in "$staging"/*; do
		mv -f "$file" "$bindir/"
		echo "Installed $bindir/${file##*/}"
	done

	case :$PATH: in
	*:"$bindir":*) ;;
	*) echo "$bindir is not on your PATH." ;;
	esac
	[ ! -x "$bindir/omx" ] || echo "Next, run: \"$bindir/omx\" setup"
}

# Nothing runs before this line has arrived, should the script itself be cut short.
main "$@"
