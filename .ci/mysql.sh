# A throw-away MySQL on loopback. MariaDB has RETURNING, which hides faults that
# only the real MySQL shows.

start_mysql() {
	local prefix=$1 port
	[[ -x $prefix/bin/mysqld ]] || micromamba create -y -q -p "$prefix" -c conda-forge 'mysql-server=9.6'

	for port in {33307..33399}; do
		(: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null || break
	done
	mysql_dir=$(mktemp -d)
	local options=(--no-defaults --user="$(id -un)" --datadir="$mysql_dir/data" --log-error="$mysql_dir/log.err")
	"$prefix/bin/mysqld" "${options[@]}" --initialize-insecure
	"$prefix/bin/mysqld" "${options[@]}" --mysqlx=OFF --bind-address=127.0.0.1 --port="$port" --socket="$mysql_dir/socket" &
	mysql_pid=$!

	for _ in {1..600}; do
		if grep -q "ready for connections.*port: $port" "$mysql_dir/log.err"; then
			export IDMINT_MYSQL_DSN="root@tcp(127.0.0.1:$port)/"
			return
		fi
		kill -0 "$mysql_pid" 2>/dev/null || break
		sleep 0.2
	done
	cat "$mysql_dir/log.err" >&2
	return 1
}

stop_mysql() {
	[[ -z ${mysql_pid:-} ]] || { kill "$mysql_pid" && wait "$mysql_pid"; } || true
	[[ -z ${mysql_dir:-} ]] || rm -rf "$mysql_dir"
}
