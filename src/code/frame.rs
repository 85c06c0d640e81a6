//! One frame of a stack, Java or native.

use std::fmt::{self, Display};

use compact_str::CompactString;
use serde::{Serialize, Serializer};

use crate::base::files::last_part;
use crate::base::text::lit;
use crate::code::names;
use crate::code::written::{self, Within};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Frame {
    Java(JavaFrame),
    Native(NativeFrame),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct JavaFrame {
    /// `package.Class.method`.
    pub symbol: String,
    /// Whatever stood in the file's place, `SourceFile` and `unavailable` included. Most need no allocation.
    pub file: Option<CompactString>,
    pub line: Option<u32>,
    pub is_native_method: bool,
    pub retraced: Option<Box<Retraced>>,
}

/// What a retraced frame remembers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Retraced {
    /// The frame as the dump printed it.
    pub raw: String,
    /// R8 had inlined it into the frame below.
    pub is_inlined: bool,
    /// The other originals that fit.
    pub alternatives: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NativeFrame {
    /// The library's path, or `kernel`.
    pub path: String,
    /// Demangled, without its offset.
    pub function: Option<String>,
    /// Within the library, as a symbolicator takes it.
    pub address: Option<u64>,
    pub build_id: Option<Box<str>>,
    pub symbolicated: Option<Box<Symbolicated>>,
}

/// What a library's symbols add to a frame, beside its function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Symbolicated {
    /// As the compiler saw it, on the machine that built the library. A symbol table alone gives none.
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The compiler had inlined it into the frame below.
    #[serde(rename = "inlined")]
    pub is_inlined: bool,
    /// The library was matched by its name alone.
    pub is_guess: bool,
}

impl JavaFrame {
    pub fn class(&self) -> &str {
        names::parent(&self.symbol)
    }

    pub fn method(&self) -> &str {
        names::simple(&self.symbol)
    }

    pub fn package(&self) -> &str {
        names::parent(self.class())
    }

    /// The file, when the frame names a real source file rather than one of R8's placeholders.
    pub fn source_file(&self) -> Option<&str> {
        self.file.as_deref().filter(|file| file.ends_with(".kt") || file.ends_with(".java"))
    }

    /// Whether its line is one of the source's. Some tools give the class's name in place of the file's.
    pub fn has_source_line(&self) -> bool {
        let names_its_class = || self.file.as_deref() == Some(names::simple(names::outermost(self.class())));
        self.source_file().is_some() || (self.line.is_some() && names_its_class() && !names::is_minified(self.class()))
    }

    /// The id of the mapping that the frame asks for.
    pub fn map_id(&self) -> Option<&str> {
        self.file.as_deref()?.strip_prefix("r8-map-id-")
    }

    pub fn location(&self) -> String {
        match (&self.file, self.line) {
            _ if self.is_native_method => "Native method".to_owned(),
            (Some(file), Some(line)) => format!("{file}:{line}"),
            (Some(file), None) => file.to_string(),
            (None, Some(line)) => format!(":{line}"),
            (None, None) => "Unknown Source".to_owned(),
        }
    }
}

impl NativeFrame {
    pub fn library(&self) -> &str {
        self.path.rsplit(['/', '!']).next().unwrap_or_default().trim_end_matches(']')
    }

    pub fn source_file(&self) -> Option<&str> {
        self.symbolicated.as_ref()?.file.as_deref()
    }

    /// Whether its source came with the NDK, Rust or a crate, as that of an inlined `std::mutex` does.
    pub fn is_from_a_toolchain(&self) -> bool {
        const FOLDERS: [&str; 7] =
            ["/sysroot/", "/toolchains/", "/usr/include/", "/usr/lib/", "/rustc/", "/rust/deps/", "/.cargo/"];
        self.source_file().is_some_and(|file| FOLDERS.iter().any(|folder| file.contains(folder)))
    }

    /// `codec.cpp:12`.
    pub fn location(&self) -> Option<String> {
        let name = last_part(self.source_file()?);
        let line = self.symbolicated.as_ref()?.line;
        Some(line.map_or_else(|| name.to_owned(), |line| format!("{name}:{line}")))
    }

    /// The function without its parameter list.
    pub fn name(&self) -> Option<&str> {
        let function = self.function.as_deref()?;
        let is_parameters = |&at: &usize| at > 0 && !function[at..].starts_with("(anonymous");
        Some(&function[..function.match_indices('(').map(|(at, _)| at).find(is_parameters).unwrap_or(function.len())])
    }
}

impl Frame {
    pub fn java(&self) -> Option<&JavaFrame> {
        match self {
            Self::Java(frame) => Some(frame),
            Self::Native(_) => None,
        }
    }

    pub fn native(&self) -> Option<&NativeFrame> {
        match self {
            Self::Java(_) => None,
            Self::Native(frame) => Some(frame),
        }
    }

    pub fn symbolicated(&self) -> Option<&Symbolicated> {
        self.native()?.symbolicated.as_deref()
    }

    /// Whether it names a source file that a checkout can have.
    pub fn names_a_file(&self) -> bool {
        match self {
            Self::Java(frame) => frame.has_source_line(),
            Self::Native(frame) => frame.source_file().is_some() && !frame.is_from_a_toolchain(),
        }
    }

    pub fn symbol(&self) -> &str {
        match self {
            Self::Java(frame) => &frame.symbol,
            Self::Native(frame) => frame.function.as_deref().unwrap_or_default(),
        }
    }

    /// The Java method, also where a native unwinder printed it as a function.
    pub fn java_symbol(&self) -> Option<&str> {
        let symbol = self.symbol();
        (self.java().is_some() || names::is_qualified_method(symbol)).then_some(symbol)
    }

    /// A pattern is the start of the symbol, `*part` of it, the whole of it ended by `$`, or a library: `libc.so`.
    pub fn matches(&self, pattern: &str) -> bool {
        self.matches_any(&[pattern])
    }

    #[inline(always)]
    fn symbol_matches(&self, symbol: &str, pattern: &str) -> bool {
        match (pattern.as_bytes(), self) {
            ([b'*', ..], _) => names::contains(symbol, &pattern[1..]),
            ([.., b'$'], Self::Java(_)) => symbol == &pattern[..pattern.len() - 1],
            ([start @ .., b'$'], Self::Native(_)) => {
                matches!(symbol.as_bytes().get(start.len()), None | Some(b'(')) && symbol.as_bytes().starts_with(start)
            }
            ([b'l', b'i', b'b', .., b'.', b's', b'o'], Self::Native(frame)) => frame.path.ends_with(pattern),
            _ => names::starts_with(symbol, pattern),
        }
    }

    pub fn matches_any(&self, patterns: &[&str]) -> bool {
        let symbol = self.symbol();
        patterns.iter().any(|pattern| self.symbol_matches(symbol, pattern))
    }

    /// `Class.method`, or a native function, or its library and address when the function is unknown.
    pub fn short(&self) -> String {
        match (self.java_symbol(), self) {
            (None, Self::Native(frame)) => match (frame.name(), frame.address) {
                (Some(name), _) => without_rust_hash(name).to_owned(),
                (None, Some(address)) => format!("{}+{address:#x}", frame.library()),
                (None, None) => frame.library().to_owned(),
            },
            _ => names::short_member(self.symbol()).to_owned(),
        }
    }

    /// `Class.method(File.kt:12)`: the frame for a table.
    pub fn brief(&self) -> String {
        self.with_location(self.short())
    }

    /// `Class.function` as its source has it, whatever the compiler made of a lambda.
    pub fn as_written(&self) -> String {
        self.java_symbol().map_or_else(|| self.short(), |symbol| written::of(symbol).name())
    }

    /// The frame for a sentence, as its source has it.
    pub fn in_words(&self) -> String {
        let Some(written) = self.java_symbol().map(written::of) else {
            let is_guess = self.symbolicated().is_some_and(|it| it.is_guess);
            return format!("{}{}", lit(self.brief()), if is_guess { " (a guess)" } else { "" });
        };
        let name = lit(self.with_location(written.name()));
        match written.within {
            Within::TheFunction => name,
            Within::ALambda => format!("a lambda in {name}"),
            Within::AnObject => format!("an anonymous class in {name}"),
        }
    }

    fn with_location(&self, name: String) -> String {
        if let Some(location) = self.native().and_then(NativeFrame::location) {
            return format!("{name}({location})");
        }
        let Some(symbol) = self.java_symbol() else { return name };
        let class = names::parent(symbol);
        let located = self.java().filter(|frame| frame.has_source_line());
        // R8's `b.c.run` is no shorter, and less use, without its package. A class `A` in `A.java` may be anybody's.
        let is_r8s = names::is_minified(class) && (located.is_none() || name.starts_with(char::is_lowercase));
        let name = if is_r8s || class.is_empty() { symbol.to_owned() } else { name };
        match located {
            Some(frame) => format!("{name}({})", frame.location()),
            None => name,
        }
    }
}

/// Rust ends each symbol with a hash that changes from build to build: `::h8bee5f485bc9579e`.
fn without_rust_hash(name: &str) -> &str {
    let is_hash = |hash: &str| hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    name.rsplit_once("::h").filter(|(_, hash)| is_hash(hash)).map_or(name, |(name, _)| name)
}

impl Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Java(frame) => {
                write!(f, "{}({})", frame.symbol, frame.location())?;
                for other in frame.retraced.iter().flat_map(|retraced| &retraced.alternatives) {
                    write!(f, " or {other}")?;
                }
                Ok(())
            }
            Self::Native(frame) => {
                let location = frame.location().map(|location| format!("({location})")).unwrap_or_default();
                write!(f, "{}{location} [{}]", frame.name().unwrap_or("???"), frame.library())
            }
        }
    }
}

impl Serialize for Frame {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
