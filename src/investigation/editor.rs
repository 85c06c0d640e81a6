//! Opening a line in the user's editor. The setting is split as a shell would, but no shell runs.

use std::path::Path;
use std::process::Command;

use crate::base::error::{Error, Result};

const REMEDY: &str = "Set $EDITOR, or ui.editor in the config, such as `studio --line {line} {file}`.";

/// The setting's name and its value. `configured` is `ui.editor`, which goes before `$VISUAL` and `$EDITOR`.
fn chosen(configured: Option<&str>) -> Result<(String, String)> {
    let variable =
        |name: &str| Some((format!("${name}"), std::env::var(name).ok().filter(|value| !value.trim().is_empty())?));
    let configured = configured.map(|command| ("ui.editor".to_owned(), command.to_owned()));
    configured
        .or_else(|| variable("VISUAL"))
        .or_else(|| variable("EDITOR"))
        .ok_or_else(|| Error::new("no editor is set", REMEDY))
}

/// Without running it.
pub fn describe(configured: Option<&str>) -> Result<String> {
    let (setting, template) = chosen(configured)?;
    let named = format!("`{template}` from {setting}");
    let program = arguments(&template, "", 1).and_then(|words| which::which(words.first()?).ok());
    program.map(|_| named.clone()).ok_or_else(|| Error::new(format!("{named} was not found"), REMEDY))
}

pub fn open(configured: Option<&str>, file: &Path, line: u32) -> Result<()> {
    let (setting, template) = chosen(configured)?;
    let fail = |cause: String| Error::new(format!("the editor `{template}` from {setting} {cause}"), REMEDY);
    // An absolute path cannot be taken for an option.
    let file = std::path::absolute(file).map_err(|error| Error::reading(file.display(), &error))?;
    let words = arguments(&template, &file.to_string_lossy(), line)
        .ok_or_else(|| fail("cannot be split into words".to_owned()))?;
    let start = |ending: &str| Command::new(format!("{}{ending}", words[0])).args(&words[1..]).status();
    // Windows tries only `.exe` by itself, and `code` and `studio` are scripts there.
    let as_script =
        |error| [".cmd", ".bat"].into_iter().filter(|_| cfg!(windows)).find_map(|it| start(it).ok()).ok_or(error);
    match start("").or_else(as_script) {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(fail(format!("failed ({status})"))),
        Err(error) => Err(fail(format!("cannot be started: {error}"))),
    }
}

fn arguments(template: &str, file: &str, line: u32) -> Option<Vec<String>> {
    // On Windows a backslash parts folders, and escapes nothing.
    let mut words = shlex::split(&if cfg!(windows) { template.replace('\\', "\\\\") } else { template.to_owned() })?;
    if !template.contains("{file}") {
        let program = Path::new(words.first()?).file_stem()?.to_string_lossy().to_lowercase();
        let form: &[&str] = match program.trim_end_matches("64") {
            "code" | "code-insiders" | "codium" | "cursor" | "windsurf" => &["-g", "{file}:{line}"],
            "studio" | "android-studio" | "idea" => &["--line", "{line}", "{file}"],
            "subl" | "zed" | "hx" | "helix" => &["{file}:{line}"],
            "notepad" | "open" | "xdg-open" => &["{file}"],
            _ => &["+{line}", "{file}"],
        };
        words.extend(form.iter().map(|word| word.to_string()));
    }
    Some(words.iter().map(|word| word.replace("{line}", &line.to_string()).replace("{file}", file)).collect())
}

#[cfg(test)]
mod tests {
    use super::arguments;

    #[test]
    fn each_editor_is_told_the_line_its_own_way_and_the_path_stays_one_word() {
        let cases = [
            ("vim", "vim|+7|/a b/$(x).kt"),
            ("code --wait", "code|--wait|-g|/a b/$(x).kt:7"),
            ("'/opt/Android Studio/studio.sh'", "/opt/Android Studio/studio.sh|--line|7|/a b/$(x).kt"),
            ("ed --at={line} {file}", "ed|--at=7|/a b/$(x).kt"),
        ];
        for (template, expected) in cases {
            assert_eq!(arguments(template, "/a b/$(x).kt", 7).unwrap().join("|"), expected);
        }
    }
}
