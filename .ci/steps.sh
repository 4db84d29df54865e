# Named and timed steps, in the foreground or beside it. Use these with set -e.

# step TITLE COMMAND...
step() {
	local title=$1 began=$SECONDS
	shift
	printf '\n== %s\n' "$title"
	"$@"
	printf -- '-- %s: %d s\n' "$title" $((SECONDS - began))
}

# within DIRECTORY COMMAND...
within() (
	cd "$1"
	"${@:2}"
)

job_logs=$(mktemp -d)
job_pids=()

# in_background COMMAND... keeps its output until await_background.
in_background() {
	set -m # a process group for each job, so that stop_background reaches its children
	"$@" >"$job_logs/${#job_pids[@]}" 2>&1 </dev/null &
	job_pids+=($!)
	set +m
}

await_background() {
	local job status=0
	for job in "${!job_pids[@]}"; do
		wait "${job_pids[job]}" || status=$?
		cat "$job_logs/$job"
	done
	job_pids=()
	return $status
}

stop_background() {
	local pid
	for pid in "${job_pids[@]}"; do
		kill -- "-$pid" 2>/dev/null || true
	done
	rm -rf "$job_logs"
}
