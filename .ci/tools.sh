# Installs the programs that the checks need, once, and puts them on the PATH.

readonly tools=${XDG_CACHE_HOME:-$HOME/.cache}/idmint-ci
readonly lint_version=2.12.2 mysql_version=9.6 typescript_version=7.1.2
readonly debian_packages=(galera-4 rsync sqlite3)

readonly lint_home=$tools/golangci-lint-$lint_version
readonly mysql_home=$tools/mysql node_modules=$tools/typescript-$typescript_version/node_modules
PATH=$lint_home/bin:$node_modules/.bin:$PATH

install_from_conda_forge() {
	[[ -x $mysql_home/bin/mysqld ]] || micromamba create -y -q -p "$mysql_home" -c conda-forge "mysql-server=$mysql_version"
	[[ -x $lint_home/bin/golangci-lint ]] || micromamba create -y -q -p "$lint_home" -c conda-forge "golangci-lint=$lint_version"
}

install_from_debian() {
	if ! dpkg --status "${debian_packages[@]}" &>/dev/null; then
		apt-get update -qq
		DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${debian_packages[@]}"
	fi
}

install_from_npm() {
	[[ -x $node_modules/.bin/tsc ]] ||
		npm install --silent --no-audit --no-fund --prefix "$(dirname "$node_modules")" "typescript@$typescript_version" @types/node@20.19.0
}
