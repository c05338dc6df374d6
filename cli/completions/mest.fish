# The program says what may come next, and fish adds files.
complete --command mest --arguments \
    '(mest --complete (commandline --cut-at-cursor --current-process --tokenize)[2..] (commandline --cut-at-cursor --current-token) 2>/dev/null)'
