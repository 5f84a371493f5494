# The functions that a script calls once strict.go has rewritten it. They are plain
# POSIX, since dash has no pipefail. The lines are joined into one, so that the
# script's line numbers stay; each command therefore ends with a semicolon.

# Repeats the last command's status. "COMMAND || exit" would turn off a "set -e"
# inside COMMAND.
_omx_status() { return $?; };

# Runs when the reader of a pipe has ended, with its status. It reads on, so that a
# writer with an end reaches it and has a status that means something. A writer that
# outlasts the seconds in $2, or prints 16 MB more, is cut off.
_omx_drain() {
  echo "reader $1";
  exec 7<&0 </dev/null 2>/dev/null 8>&- 9>&-;
  head -c 16000000 <&7 >/dev/null &
  _omx_drainer=$!;
  (sleep "$2"; kill -9 "$_omx_drainer") >/dev/null 7<&- &
  _omx_timer=$!;
  wait "$_omx_drainer";
  _omx_drained=$?;
  kill -9 "$_omx_timer";
  if [ "$_omx_drained" = 0 ] && [ "$(head -c 1 <&7 | wc -c)" -gt 0 ]; then echo "flood 0"; fi;
};

# Reads what the two sides of a pipe reported, and ends with the pipe's status. A
# writer that is cut off gets SIGPIPE (141), or fails in its own way on its next write.
_omx_pipe_status() {
  _omx_writer=1; _omx_reader=1; _omx_flood=no;
  while IFS=' ' read -r _omx_side _omx_code; do
    case $_omx_side in
      writer) _omx_writer=$_omx_code;;
      reader) _omx_reader=$_omx_code;;
      flood) _omx_flood=yes;;
    esac;
  done;
  if [ "$_omx_writer" = 0 ] || [ "$_omx_writer" = 141 ] || [ $_omx_flood = yes ]; then return "$_omx_reader"; fi;
  return "$_omx_writer";
};

# Stands in for a bare "wait", which always succeeds. A job that the script killed
# (over 128) or has waited for already (127) is no failure.
_omx_jobs=;
_omx_wait() {
  _omx_failed=0;
  for _omx_job in $_omx_jobs; do
    wait "$_omx_job" 2>/dev/null || { _omx_code=$?; [ $_omx_code -ge 127 ] || _omx_failed=$_omx_code; };
  done;
  _omx_jobs=;
  wait;
  return $_omx_failed;
};
