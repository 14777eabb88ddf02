#compdef cushrink
# Completion for zsh. The options come from the program's own help.

local -a verb=(reduce)
case $words[2] in
  corpus) verb=(corpus $words[3]) ;;
  check | capture | resume | status | script | doctor) verb=($words[2]) ;;
esac

case $CURRENT:$words[CURRENT-1]:$words[CURRENT] in
  *:--device:*) compadd auto gpu emulator ;;
  *:--reference:*) compadd debug emulator ;;
  *:--remove-pass:*) compadd ${(f)"$($words[1] --list-passes | cut -d ' ' -f 1)"} ;;
  3:corpus:*) compadd minimize replay ;;
  *:*:-*) compadd -- ${(f)"$($words[1] $verb --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*')"} ;;
  2:*) compadd reduce check capture resume status corpus script doctor; _files ;;
  *) _files ;;
esac
