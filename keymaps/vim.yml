# The default keys, with more of vim's.
extends: default
keys:
  down: [j, down, ctrl-e, ctrl-n]
  up: [k, up, ctrl-y, ctrl-p]
  page_down: [ctrl-f, pgdn]
  page_up: [ctrl-b, pgup]
  history_back: [ctrl-o, "["]
  next_pane: [ctrl-w, tab]
  back: [esc, ctrl-t]
  details: [K, d]
