# No colour at all. NO_COLOR and --color never select it.
styles:
  text: {}
  muted: { dim: true }
  title: { bold: true }
  header: { bold: true, dim: true }
  border: { dim: true }
  border_focused: { bold: true }
  selection: { reverse: true }
  key: { bold: true }
  literal: { bold: true }
  app: { bold: true }
  library: {}
  platform: {}
  danger: { bold: true }
  warning: { bold: true }
  good: {}
  match: { bold: true, underline: true }
  marked_line: { bold: true, underline: true }
  keyword: { bold: true }
  string: {}
  comment: { dim: true, italic: true }
  number: {}
  type: {}
  function: {}
  annotation: { italic: true }
  running: {}
  runnable: {}
  blocked: {}
  slice: { reverse: true }
  slice_other: { reverse: true }
  slice_wait: { reverse: true, bold: true }
