# The program says what may come next. Where it says nothing, bash offers files.
_mest() {
  mapfile -t COMPREPLY < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null | cut -f 1)
}
complete -o default -F _mest mest
