# Dark text on a light background of its own.
styles:
  text: { fg: "#23282f", bg: "#fbfbf9" }
  muted: { fg: "#5f6874" }
  title: { fg: "#1a58b8", bold: true }
  header: { fg: "#5f6874", bold: true }
  border: { fg: "#b9c0c9" }
  border_focused: { fg: "#1a58b8" }
  selection: { fg: "#10151c", bg: "#c9ddf7", bold: true }
  key: { fg: "#1a58b8", bold: true }
  literal: { fg: "#0b6a78" }
  app: { fg: "#23282f", bold: true }
  library: { fg: "#8038b5" }
  platform: { fg: "#5f6874" }
  danger: { fg: "#bb2530", bold: true }
  warning: { fg: "#85600a" }
  good: { fg: "#22702c" }
  match: { fg: "#a34a08", bold: true, underline: true }
  marked_line: { bg: "#fbe6e3", bold: true }
  keyword: { fg: "#8038b5" }
  string: { fg: "#22702c" }
  comment: { fg: "#5f6874", italic: true }
  number: { fg: "#a34a08" }
  type: { fg: "#0b6a78" }
  function: { fg: "#1a58b8" }
  annotation: { fg: "#85600a" }
  running: { fg: "#22702c" }
  runnable: { fg: "#1a58b8" }
  blocked: { fg: "#a34a08" }
  slice: { fg: "#fbfbf9", bg: "#0b6a78" }
  slice_other: { fg: "#fbfbf9", bg: "#1a58b8" }
  slice_wait: { fg: "#fbfbf9", bg: "#bb2530" }
