# The terminal's own palette and background, so it suits light and dark alike. No blue: xterm's is too dark on black.
extends: mono
styles:
  title: { fg: cyan, bold: true }
  border_focused: { fg: cyan }
  key: { fg: cyan, bold: true }
  literal: { fg: cyan }
  app: { bold: true }
  library: { fg: magenta }
  danger: { fg: lightred, bold: true }
  warning: { fg: yellow }
  good: { fg: green }
  match: { fg: magenta, bold: true, underline: true }
  marked_line: { bold: true }
  keyword: { fg: magenta }
  string: { fg: green }
  number: { fg: magenta }
  type: { fg: cyan }
  function: { bold: true }
  annotation: { fg: yellow }
  running: { fg: green }
  runnable: { fg: cyan }
  blocked: { fg: yellow }
  slice: { fg: cyan, reverse: true }
  slice_other: { fg: green, reverse: true }
  slice_wait: { fg: lightred, reverse: true }
