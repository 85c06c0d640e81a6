//! The workbench on a real terminal.

use portable_pty::CommandBuilder;

use crate::pty::Pty;
use crate::support::*;

pub fn start(sandbox: &Sandbox, args: &[&str], variables: &[(&str, &str)]) -> Pty {
    Pty::start(command(BINARY, sandbox, args, variables), 160, 45)
}

fn command(program: &str, sandbox: &Sandbox, args: &[&str], variables: &[(&str, &str)]) -> CommandBuilder {
    let mut command = CommandBuilder::new(program);
    command.args(args);
    command.cwd(sandbox.path(""));
    command.env_clear();
    for (name, value) in sandbox.environment() {
        command.env(name, value);
    }
    for (name, value) in variables.iter() {
        command.env(name, value);
    }
    command
}

fn signal(pty: &Pty, name: &str) {
    assert!(
        std::process::Command::new("sh")
            .arg("-c")
            .arg(format!("kill -{name} {}", pty.child.process_id().unwrap()))
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn it_starts_moves_resizes_and_quits_with_the_terminal_restored() {
    let sandbox = Sandbox::new();
    let mut pty = start(&sandbox, &["demo", "--mouse"], &[]);
    pty.shows("▶ 23")
        .press("2k")
        .shows("▶ 11")
        .until(|screen, _| screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None);
    pty.resize(80, 24)
        .until(|screen, _| screen.contents().contains("Lock chain") && !screen.contents().contains("3 Threads"));
    pty.resize(1, 1).resize(160, 45).shows("3 Threads").press("q").ends_restored(0);
}

#[test]
fn the_terminal_is_restored_after_a_signal_and_after_ctrl_c() {
    let sandbox = Sandbox::new();
    for (name, exit) in [("TERM", 143), ("HUP", 129)] {
        let mut pty = start(&sandbox, &["demo", "--mouse"], &[]);
        signal(pty.shows("Findings"), name);
        pty.ends_restored(exit);
    }
    start(&sandbox, &["demo"], &[]).shows("Findings").press("?").shows("Everywhere").press("\u{3}").ends_restored(0);
}

#[test]
fn evidence_that_cannot_be_read_ends_in_one_message_on_a_restored_terminal() {
    let sandbox = Sandbox::new();
    start(sandbox.write("notes.txt", "nothing here"), &["notes.txt"], &[])
        .shows("defrost: notes.txt: nothing in it")
        .ends_restored(2);
}

#[test]
fn without_colour_the_selection_is_still_reversed() {
    let sandbox = Sandbox::new();
    start(&sandbox, &["demo"], &[("NO_COLOR", "1")]).shows("▶ 23").press("3").until(|screen, _| {
        let cells = || (2..45).flat_map(|row| (0..160).filter_map(move |column| screen.cell(row, column)));
        cells().filter(|cell| cell.inverse()).count() > 70
            && cells().all(|cell| cell.fgcolor() == vt100::Color::Default)
    });
}

#[test]
fn the_whole_job_on_the_demo_survives_being_killed() {
    let sandbox = Sandbox::with_demo();
    let mut pty = start(&sandbox, &["evidence"], &[]);
    pty.shows("holds more MessageActivity").until(|screen, _| !screen.contents().lines().next().unwrap().contains('…'));
    pty.shows("waits 5.62 s for MailStore").press("\r\r\r").shows("┏ 5 Source").shows("▶ 23");
    pty.press("t").shows("┏ 2 Timeline").shows("› indexer").press("t").shows("┏ 4 Stack · indexer");
    pty.press("1/listeners\r\r")
        .shows("▶  9")
        .shows("SyncEvents.kt")
        .press("aUnsubscribe in onDestroy")
        .shows("Unsubscribe in onDestroy");
    signal(&pty, "KILL");
    pty.child.wait().unwrap();

    std::fs::rename(sandbox.path("evidence/heap-3.hprof"), sandbox.path("evidence/heap-9.hprof")).unwrap();
    let mut pty = start(&sandbox, &["evidence"], &[]);
    pty.shows("✎→ Heap").until(|screen, _| !screen.contents().lines().next().unwrap().contains('…'));
    pty.press("/listeners\r")
        .shows("Unsubscribe in onDestroy")
        .press("x")
        .shows("[x] Notes")
        .press("\r")
        .shows("Save the ticket as")
        .press("\r");
    pty.shows("Saved defrost-ticket.md").press("q").ends_restored(0);
    assert_has(sandbox.read("defrost-ticket.md"), &["> Unsubscribe in onDestroy"]);
    assert_eq!(sandbox.read("defrost-ticket.md"), sandbox.out(&["export", "evidence", "--finding", "leak"]));
}

#[test]
fn with_no_arguments_it_offers_nearby_evidence_and_then_what_was_opened() {
    let sandbox = Sandbox::with_demo();
    let mut pty = start(&sandbox, &[], &[]);
    pty.shows("evidence/anr.txt")
        .shows("Plume")
        .press("/evidence/anr.txt\rG\r")
        .shows("▶ 23")
        .until(|_, _| sandbox.home().join(".local/share/defrost/recent.json").exists());
    pty.press("q").ends_restored(0);
    start(&sandbox, &[], &[]).shows("recent").press("G\r").shows("holds more MessageActivity");
}

#[test]
fn over_ssh_a_copy_goes_to_the_terminal_and_the_editor_gets_the_terminal_and_the_line() {
    let sandbox = Sandbox::new();
    let mut pty =
        start(&sandbox, &["demo"], &[("SSH_TTY", "1"), ("VISUAL", "sh -c 'echo editing $0; read _; exit 3'")]);
    pty.shows("▶ 23").press("y").shows("Sent ").until(|_, bytes| bytes.contains("\u{1b}]52;c;TWFpbiBpcyBibG9ja2Vk"));
    pty.press("e")
        .shows("editing +23")
        .until(|screen, _| !screen.alternate_screen())
        .press("\r")
        .shows("from $VISUAL failed")
        .shows("▶ 23");
}

#[test]
fn ctrl_z_gives_the_shell_its_terminal_back_until_fg() {
    let sandbox = Sandbox::new();
    let mut shell = command("sh", &sandbox, &["-i"], &[("PS1", "ready> ")]);
    shell.env("DEFROST", BINARY);
    let mut pty = Pty::start(shell, 160, 45);
    pty.shows("ready>")
        .press("\"$DEFROST\" demo\r")
        .shows("▶ 23")
        .press("\u{1a}")
        .until(|screen, _| !screen.alternate_screen() && screen.contents().contains("Stopped"));
    pty.press("fg\r").shows("▶ 23").press("q").until(|screen, _| !screen.alternate_screen());
}

#[test]
fn two_workbenches_on_one_note_keep_both_peoples_words_once_and_as_text() {
    let sandbox = Sandbox::with_demo();
    let [mut one, mut other] = [(); 2].map(|()| start(&sandbox, &["evidence/anr.txt"], &[]));
    let stored = |words: &str| sandbox.out(&["export", "evidence/anr.txt"]).contains(words);
    for pty in [&mut one, &mut other] {
        pty.shows("▶ 23").press("a").shows("it is saved");
    }
    one.press("the ").until(|_, _| stored("> the"));
    other.press("the @").until(|_, _| stored("> the `@`"));
    one.press("List<Message>").until(|_, _| stored("Message>"));
    other.press("name").until(|_, _| stored("\n\n> the `List<Message>`\n> the `@name`\n\n"));
}

#[test]
fn a_held_lock_stops_no_key_and_the_unsaved_note_is_given_back() {
    let sandbox = Sandbox::with_demo();
    let mut pty = start(&sandbox, &["evidence/anr.txt"], &[]);
    pty.shows("▶ 23").press("m").shows("★");
    let files = sandbox.home().join(".local/share/defrost/notes").read_dir().unwrap();
    let lock = files.map(|file| file.unwrap().path()).find(|path| path.extension().is_some_and(|it| it == "lock"));
    let lock = std::fs::File::open(lock.unwrap()).unwrap();
    lock.lock().unwrap();
    pty.press("aheld up").shows("held up").press("\u{1b}").until(|screen, _| !screen.contents().contains("held up"));
    pty.press("a").shows("held up").press("\u{3}").ends_restored(2);
    pty.shows("could not be saved").shows("held up");
}
