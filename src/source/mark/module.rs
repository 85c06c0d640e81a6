//! Whether a file is compiled against Android, by its source set and its Gradle module.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::files;
use crate::base::text::{Prose, lit, pattern, prose};
use crate::input;
use crate::source::gradle::{SCRIPTS, applies_android};

/// A file that imports from Android compiles against it, however its module came by that.
pub fn check_has_android(root: &Path, path: &str, source: &[u8]) -> Result<(), Prose> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^import +(static +)?android\."));
    if IMPORT.is_match(&input::decode(source)) {
        return Ok(());
    }
    let parts: Vec<_> = path.split('/').collect();
    let source_set = parts.windows(2).find(|pair| pair[0] == "src").map(|pair| pair[1]);
    if let Some(set) = source_set.filter(|set| set.ends_with("Main") && !set.starts_with("android")) {
        return Err(prose!("it is in {}, where android.os.Trace would not compile", lit(set)));
    }
    let scripts = Path::new(path).ancestors().skip(1).flat_map(|it| SCRIPTS.map(|name| it.join(name)));
    let Some(script) = scripts.into_iter().find(|script| root.join(script).is_file()) else { return Ok(()) };
    let has_manifest = root.join(script.with_file_name("src/main/AndroidManifest.xml")).is_file();
    if has_manifest || applies_android(&input::read_text(&root.join(&script)).unwrap_or_default()) {
        return Ok(());
    }
    Err(prose!(
        "its module is not an Android one by {}, so android.os.Trace would not compile",
        lit(files::with_slashes(&script))
    ))
}
