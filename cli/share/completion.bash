# shellcheck shell=bash
# Completion for bash. The options come from the program's own help.

_cushrink() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} verb=(reduce) words=
  case ${COMP_WORDS[1]} in
    corpus) verb=(corpus "${COMP_WORDS[2]}") ;;
    check | capture | resume | status | script | doctor) verb=("${COMP_WORDS[1]}") ;;
  esac
  case $COMP_CWORD:$previous:$current in
    *:--device:*) words='auto gpu emulator' ;;
    *:--reference:*) words='debug emulator' ;;
    *:--remove-pass:*) words=$("$1" --list-passes | cut -d ' ' -f 1) ;;
    2:corpus:*) words='minimize replay' ;;
    *:*:-*) words=$("$1" "${verb[@]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*' | sort -u) ;;&
    1:*:-*) words+=' --version --list-passes' ;;
    1:*) words='reduce check capture resume status corpus script doctor' ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  if ((COMP_CWORD == 1 && ${#COMPREPLY[@]} > 0)); then
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
  fi
}

complete -o default -o filenames -F _cushrink cushrink
