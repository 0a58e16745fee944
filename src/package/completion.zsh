#compdef mudarun
# Options are read from the program's own help, so they cannot fall behind.

local -a subcommands=(run check plan dot bench profile verify kernels schema)
local subcommand=run
(( CURRENT > 2 && ${subcommands[(Ie)${words[2]}]} )) && subcommand=${words[2]}

case ${words[CURRENT-1]} in
  --device) compadd auto cpu cuda ;;
  --mode | --modes) compadd stream graph optimized ;;
  *)
    if [[ $PREFIX == -* ]]; then
      compadd -- $(${words[1]} $subcommand --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*')
    else
      (( CURRENT == 2 )) && compadd -a subcommands
      _files
    fi
    ;;
esac
