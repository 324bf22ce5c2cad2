# Bash completion for pgdyno. It asks pgdyno itself, and so cannot fall behind.
# shellcheck shell=bash

_pgdyno_choices() {
	local pgdyno=${COMP_WORDS[0]} command=("${COMP_WORDS[1]}")
	[[ ${command[0]} == cluster && $COMP_CWORD -gt 2 ]] && command+=("${COMP_WORDS[2]}")

	# The word's place, the command, the word before, and the word itself
	case $COMP_CWORD:${command[*]}:$2:$1 in
	1:*) "$pgdyno" --help | sed -n 's/^  \([a-z]*\) .*/\1/p' ;;
	*:*:*:-*) "$pgdyno" "${command[@]}" --help | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p' ;;
	*:-w:* | *:--workload:*) "$pgdyno" list --workloads && "$pgdyno" workloads | grep -o '^ \{0,2\}[a-z][^ ]*' ;;
	*:--area:*) "$pgdyno" workloads | grep '^[a-z]' ;;
	*:--resume:*) "$pgdyno" list | awk '$2 == "bisect" { print $1 }' ;;
	*:--format:*) echo text mail json csv html folded ;;
	*:--size:*) echo quick fit published ;;
	*:--method:*) echo auto slices whole ;;
	*:--protocol:*) echo simple extended prepared ;;
	*:--tests:*) echo standard world none ;;
	*:--measure:*) echo load recovery replay decoding apply ;;
	*:--standby:*) echo async sync ;;
	*:--auth:*) echo trust scram-sha-256 ;;
	*:--build:* | *:--base:* | 2:build:* | 2:run:* | [23]:compare:* | [23]:survey:* | [23]:search:*) echo dyno stock ;;
	*:-*:*) ;;
	2:cluster:*) "$pgdyno" cluster --help | sed -n 's/^  pgdyno cluster \([a-z]*\).*/\1/p' ;;
	3:cluster\ * | 2:trace:*) "$pgdyno" cluster list | awk 'NR > 1 { print $1 }' ;;
	2:replay:*) echo all && "$pgdyno" replay | sed -n 's/^\([a-z-]\+\) .*/\1/p' ;;
	2:slurm:*) echo status wait resume cancel ;;
	2:report:* | 2:export:* | 3:slurm:*) "$pgdyno" list | sed -n 's/^\([0-9][^ ]*\).*/\1/p' ;;
	esac
}

_pgdyno() {
	mapfile -t COMPREPLY < <(compgen -W "$(_pgdyno_choices "$2" "$3" 2>/dev/null | sort -u)" -- "$2")
}

complete -o default -F _pgdyno pgdyno
