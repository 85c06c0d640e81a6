use proptest::prelude::*;

use super::{Planner, Proposal, apply, remove};
use crate::base::testing::seeded;
use crate::code::frame::{Frame, JavaFrame};
use crate::source::{Call, Sources, Workspace};

fn checkout_of(file: &str, source: &[u8]) -> (tempfile::TempDir, Sources) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(file), source).unwrap();
    let checkout = Workspace::new(folder.path()).as_they_are(Vec::new());
    (folder, checkout)
}

fn plan(checkout: &Sources, file: &str, frames: &[(String, u32)]) -> super::Plan {
    let mut planner = Planner::new(&checkout.workspace, &[]).unwrap();
    for (symbol, line) in frames {
        let frame = JavaFrame {
            symbol: format!("a.{symbol}"),
            file: Some(file.into()),
            line: Some(*line),
            ..JavaFrame::default()
        };
        let places = checkout.place_calls(&[Call { frame: &Frame::Java(frame.clone()), above: &[] }]);
        planner.propose("main", &frame, places[0].as_ref());
    }
    planner.finish()
}

/// The frame stands on the line with `HERE`.
fn propose(file: &str, symbol: &str, source: &str) -> Proposal {
    let line = source.lines().position(|line| line.contains("HERE")).unwrap() as u32 + 1;
    plan(&checkout_of(file, source.as_bytes()).1, file, &[(symbol.to_owned(), line)]).proposals.remove(0)
}

#[test]
fn every_compilers_naming_resolves_to_the_function_that_it_was_written_in() {
    let kotlin = "class A {\n companion object {\n fun load() {\n  val s = \"} ${\"{\"}\" // }\n  run {\n   HERE()\n   return@run\n  }\n }\n }\n}\n";
    for symbol in [
        "A$Companion.load",
        "A.load$lambda$0",
        "A.load$lambda-2",
        "A$Companion$load$1.invoke",
        "A.load$app_release",
        "A.load-Gs0Rz1c",
    ] {
        assert_eq!(propose("A.kt", symbol, kotlin).section.as_deref(), Some("defrost A.load"), "{symbol}");
    }
    let java = "class A {\n A() {\n  go(() -> {\n   HERE();\n   return;\n  });\n }\n}\n";
    assert_eq!(propose("A.java", "A.lambda$new$0", java).section.as_deref(), Some("defrost A.<init>"));
    let anonymous = "class A {\n void go() {\n  new R() {\n   public void run() {\n    HERE();\n   }\n  };\n }\n}\n";
    assert_eq!(propose("A.java", "A$1.run", anonymous).insertions[0].row, 4);
    let setter = "class A {\n var size: Int = 0\n  set(value) {\n   HERE()\n  }\n init {\n  x()\n }\n}\n";
    assert_eq!(propose("A.kt", "A.setSize", setter).section.as_deref(), Some("defrost A.setSize"));
    assert!(propose("A.kt", "A.<init>", &setter.replace("HERE", "y").replace("x()", "HERE()")).applicable);
}

#[test]
fn whatever_would_not_compile_or_would_leak_is_refused_with_its_reason() {
    let cases = [
        ("A.kt", "fun other() {\n HERE()\n}\n", "not in the working tree"),
        ("A.kt", "fun f() { HERE() }\n", "on one line"),
        ("A.kt", "fun f() { a()\n HERE()\n}\n", "after the {"),
        ("A.kt", "fun f() { /* a\n b */ HERE()\n}\n", "after the {"),
        ("A.kt", "fun f() {\n HERE() }\n", "before the }"),
        ("A.kt", "fun f() = run {\n HERE()\n}\n", "after the ="),
        ("A.kt", "suspend fun f() {\n HERE()\n}\n", "suspend"),
        ("A.kt", "fun f() {\n contract { a() }\n HERE()\n}\n", "contract"),
        ("A.kt", "fun f() {\n HERE(((\n}\n", "did not parse"),
        ("A.kt", "fun f(android: Int) {\n HERE()\n}\n", "named android"),
        ("A.kt", "tailrec fun f() {\n HERE()\n f()\n}\n", "tailrec"),
        ("A.kt", "@Composable\nfun f() {\n if (a) return\n HERE()\n}\n", "no try"),
    ];
    for (file, source, reason) in cases {
        let found = propose(file, "A.f", source).reason.map(|reason| reason.plain()).unwrap_or_default();
        assert!(found.contains(reason), "{source}: {found}");
    }
    let constructor = propose("A.java", "A.<init>", "class A { A() {\n super();\n HERE();\n} }\n");
    assert!(constructor.reason.unwrap().plain().contains("first call"));
}

#[test]
fn only_a_body_that_may_not_reach_its_last_line_is_closed_by_finally() {
    let cases = [
        ("A.kt", "fun f() =\n HERE() // why\n", true),
        ("A.kt", "fun f(): Int {\n HERE()\n return 1\n}\n", true),
        ("A.kt", "fun f() {\n HERE()\n x.forEach { return }\n}\n", true),
        ("A.kt", "fun f() {\n HERE()\n x.forEach { return@f }\n}\n", true),
        ("A.kt", "fun f() {\n HERE()\n while (true) {\n a()\n }\n}\n", true),
        ("A.java", "class A { void f() {\n HERE();\n throw new E();\n} }\n", true),
        ("A.java", "class A { void f() {\n for (;;) HERE();\n} }\n", true),
        ("A.java", "class A { void f() {\n HERE();\n go(() -> { return; });\n} }\n", false),
        ("A.kt", "fun f() {\n for (a in b) HERE()\n x.forEach { return@forEach }\n}\n", false),
        ("A.kt", "@Composable\nfun f() {\n while (a()) HERE()\n}\n", false),
    ];
    for (file, source, is_wrapped) in cases {
        let lines = propose(file, "A.f", source).insertions;
        assert_eq!(
            [lines[0].text.contains("try {"), lines[1].text.contains("} finally {")],
            [is_wrapped; 2],
            "{source}"
        );
    }
}

#[test]
fn a_section_name_fits_androids_limit() {
    let name = "f".repeat(200);
    assert_eq!(
        propose("A.kt", &format!("A.{name}"), &format!("fun {name}() {{\n HERE()\n}}\n")).section.unwrap().len(),
        127
    );
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn applying_twice_adds_nothing_and_removing_gives_the_bytes_back(
        bodies in prop::collection::vec(prop::collection::vec(prop::sample::select(&["a();", "", "b(\"}\");", "/* é { */", "if (x) {\n}", "return;"][..]), 0..4), 1..5),
        (file, keyword) in prop::sample::select(&[("A.kt", "fun"), ("A.java", "void")][..]),
        ending in prop::sample::select(&["\n", "\r\n"][..]),
        indent in prop::sample::select(&["\t", "  "][..]),
        tail in prop::sample::select(vec![&b""[..], b"\n", b"// \xff"]),
    ) {
        let (mut text, mut frames) = ("class A {\n".to_owned(), Vec::new());
        for (number, body) in bodies.iter().enumerate() {
            frames.push((format!("A.f{number}"), text.lines().count() as u32 + 1));
            text += &format!("{indent}{keyword} f{number}() {{\n{}{indent}}}\n", body.iter().map(|line| format!("{indent}{indent}{line}\n")).collect::<String>());
        }
        let original = [(text + "}").replace('\n', ending).as_bytes(), tail].concat();
        let (folder, checkout) = checkout_of(file, &original);
        let first = plan(&checkout, file, &frames);
        let applicable = first.proposals.iter().filter(|proposal| proposal.applicable).count();
        prop_assert_eq!(applicable, bodies.len());
        apply(&checkout.workspace, &first).unwrap();
        prop_assert!(plan(&checkout, file, &frames).changes().is_empty());
        prop_assert_eq!(remove(folder.path()).unwrap().removed, 2 * applicable);
        prop_assert_eq!(std::fs::read(folder.path().join(file)).unwrap(), original);
    }
}
