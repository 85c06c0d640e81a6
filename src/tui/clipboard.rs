//! Copying: the local tool where there is one, else the terminal's own OSC 52.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use crossterm::clipboard::CopyToClipboard;

/// Each tool, and a variable without which it cannot work.
const TOOLS: [(&[&str], Option<&str>); 5] = [
    (&["pbcopy"], None),
    (&["wl-copy"], Some("WAYLAND_DISPLAY")),
    (&["xclip", "-selection", "clipboard"], Some("DISPLAY")),
    (&["xsel", "--clipboard", "--input"], Some("DISPLAY")),
    (&["termux-clipboard-set"], None),
];

/// Returns whether the copy is known to have worked. A terminal never confirms OSC 52.
pub fn copy(text: &str) -> io::Result<bool> {
    let is_set = |name: &str| std::env::var_os(name).is_some();
    // Over ssh a local tool would fill the server's clipboard.
    let is_remote = is_set("SSH_CONNECTION") || is_set("SSH_TTY");
    if !is_remote && TOOLS.iter().any(|(tool, needs)| needs.is_none_or(is_set) && pipe_to(tool, text).unwrap_or(false))
    {
        return Ok(true);
    }
    crossterm::execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text)).map(|()| false)
}

fn pipe_to(tool: &[&str], text: &str) -> io::Result<bool> {
    let mut child = Command::new(tool[0])
        .args(&tool[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let written = child.stdin.take().map_or(Ok(()), |mut input| input.write_all(text.as_bytes()));
    Ok(child.wait()?.success() && written.is_ok())
}
