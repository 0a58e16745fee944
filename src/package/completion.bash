# shellcheck shell=bash
# Completion for mudarun. Options are read from the program's own help, so they cannot fall behind.

_mudarun() {
  local commands="run check plan dot bench profile verify kernels schema"
  local word=${COMP_WORDS[COMP_CWORD]} command=run choices
  COMPREPLY=()
  if ((COMP_CWORD > 1)) && [[ " $commands " == *" ${COMP_WORDS[1]} "* ]]; then command=${COMP_WORDS[1]}; fi

  case ${COMP_WORDS[COMP_CWORD - 1]} in
    --device) choices="auto cpu cuda" ;;
    --mode | --modes) choices="stream graph optimized" ;;
    *)
      if [[ $word == -* ]]; then
        choices=$("${COMP_WORDS[0]}" "$command" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*' | sort -u)
        if ((COMP_CWORD == 1)); then choices+=" --version"; fi
      elif ((COMP_CWORD == 1)); then
        choices=$commands
      fi
      ;;
  esac
  # With no reply, the shell completes file names.
  local choice
  for choice in $(compgen -W "$choices" -- "$word"); do COMPREPLY+=("$choice"); done
}

complete -o default -F _mudarun mudarun
