# A throw-away MySQL on loopback. MariaDB has RETURNING, which hides faults that
# only the real MySQL shows.

# free_port FIRST prints a port that nothing listens on. These are below the range
# that the system gives to outgoing connections.
free_port() {
	local port=$1
	while (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do
		port=$((port + 1))
	done
	echo "$port"
}

start_mysql() {
	local mysqld=$1 port
	port=$(free_port 13307)
	mysql_dir=$(mktemp -d)
	local options=(--no-defaults --user="$(id -un)" --datadir="$mysql_dir/data" --tmpdir="$mysql_dir" --log-error="$mysql_dir/log.err")
	"$mysqld" "${options[@]}" --initialize-insecure
	"$mysqld" "${options[@]}" --mysqlx=OFF --bind-address=127.0.0.1 --port="$port" --socket="$mysql_dir/socket" --max-connections=500 &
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
