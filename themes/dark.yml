# Light text on a dark background of its own.
styles:
  text: { fg: "#d5dbe5", bg: "#151a23" }
  muted: { fg: "#8793a6" }
  title: { fg: "#7fb4ff", bold: true }
  header: { fg: "#8793a6", bold: true }
  border: { fg: "#3d4859" }
  border_focused: { fg: "#7fb4ff" }
  selection: { fg: "#ffffff", bg: "#2f4b73", bold: true }
  key: { fg: "#7fb4ff", bold: true }
  literal: { fg: "#6fd3d6" }
  app: { fg: "#d5dbe5", bold: true }
  library: { fg: "#cf9df5" }
  platform: { fg: "#8793a6" }
  danger: { fg: "#ff7b82", bold: true }
  warning: { fg: "#e8c46e" }
  good: { fg: "#93d48b" }
  match: { fg: "#f5a469", bold: true, underline: true }
  marked_line: { bg: "#3a2a33", bold: true }
  keyword: { fg: "#cf9df5" }
  string: { fg: "#93d48b" }
  comment: { fg: "#8793a6", italic: true }
  number: { fg: "#f5a469" }
  type: { fg: "#6fd3d6" }
  function: { fg: "#7fb4ff" }
  annotation: { fg: "#e8c46e" }
  running: { fg: "#93d48b" }
  runnable: { fg: "#7fb4ff" }
  blocked: { fg: "#f5a469" }
  slice: { fg: "#151a23", bg: "#6fd3d6" }
  slice_other: { fg: "#151a23", bg: "#7fb4ff" }
  slice_wait: { fg: "#151a23", bg: "#ff7b82" }
