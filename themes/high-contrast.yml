# Pure colours on black, with nothing dimmed.
styles:
  text: { fg: "#ffffff", bg: "#000000" }
  muted: { fg: "#d0d0d0" }
  title: { fg: "#87d7ff", bold: true }
  header: { fg: "#d0d0d0", bold: true }
  border: { fg: "#ffffff" }
  border_focused: { fg: "#87d7ff" }
  selection: { fg: "#000000", bg: "#ffff00", bold: true }
  key: { fg: "#87d7ff", bold: true }
  literal: { fg: "#00ffff" }
  app: { fg: "#ffffff", bold: true }
  library: { fg: "#ffafff" }
  platform: { fg: "#d0d0d0" }
  danger: { fg: "#ff8787", bold: true }
  warning: { fg: "#ffff00" }
  good: { fg: "#5fff5f" }
  match: { fg: "#ffaf5f", bold: true, underline: true }
  marked_line: { bg: "#00005f", bold: true }
  keyword: { fg: "#ffafff" }
  string: { fg: "#5fff5f" }
  comment: { fg: "#d0d0d0", italic: true }
  number: { fg: "#ffaf5f" }
  type: { fg: "#00ffff" }
  function: { fg: "#87d7ff" }
  annotation: { fg: "#ffff00" }
  running: { fg: "#5fff5f" }
  runnable: { fg: "#87d7ff" }
  blocked: { fg: "#ffaf5f" }
  slice: { fg: "#000000", bg: "#00ffff" }
  slice_other: { fg: "#000000", bg: "#87d7ff" }
  slice_wait: { fg: "#000000", bg: "#ff8787" }
