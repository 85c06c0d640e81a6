# Emacs movement in place of vim's. Arrows still work.
extends: default
keys:
  down: [ctrl-n, down]
  up: [ctrl-p, up]
  left: [ctrl-b, left]
  right: [ctrl-f, right]
  top: ["alt-<", home]
  bottom: ["alt->", end]
  page_down: [ctrl-v, pgdn]
  page_up: [alt-v, pgup]
  back: [ctrl-g, esc]
  filter: [ctrl-s, "/"]
  previous_match: [ctrl-r, N]
  palette: [alt-x, ":"]
  copy: [alt-w, y]
  next_pane: [alt-o, tab]
  history_back: ["alt-,", "["]
