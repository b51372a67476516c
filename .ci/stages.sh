# `stage COMMAND...` runs a command. A script that sources this file prints each stage's time when it exits.
times=
trap 'printf "\nMinutes for each stage:\n%s%3d:%02d  in all\n" "$times" $((SECONDS / 60)) $((SECONDS % 60))' EXIT

stage() {
  local start=$SECONDS status=0 verdict=
  "$@" || { status=$? verdict='  FAILED'; }
  printf -v times '%s%3d:%02d  %s\n' "$times" $(((SECONDS - start) / 60)) $(((SECONDS - start) % 60)) "$*$verdict"
  return $status
}
