# Installs the programs that the checks need, once, and puts them on the PATH.

readonly tools=${XDG_CACHE_HOME:-$HOME/.cache}/idmint-ci
readonly apidiff_version=v0.0.0-20261211212107-2c960c75c82f
PATH=$tools/apidiff-$apidiff_version:$PATH

install_apidiff() {
	[[ -x $tools/apidiff-$apidiff_version/apidiff ]] ||
		GOBIN=$tools/apidiff-$apidiff_version go install "golang.org/x/exp/cmd/apidiff@$apidiff_version"
}
