//! The threads of a debuggable app, as they are now.
//!
//! On SIGQUIT the runtime writes them into `/data/anr`. The shell cannot read that, but the system prints its newest file.

use std::time::{Duration, Instant};

use super::phone::line;
use super::{Capture, POLL, ProcessName, Saved};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::input::Kind;

const LONGEST_DUMP: Duration = Duration::from_secs(20);
const OTHER_WAY: &str = "`defrost capture bugreport` has the threads of any app, and takes a few minutes.";

impl Capture {
    pub fn threads(&self, app: &ProcessName, progress: &Progress) -> Result<Saved> {
        let phone = &self.phone;
        phone.require_api(29, "a live thread dump needs Android 10", OTHER_WAY)?;
        progress.step("Dumping the threads")?;
        let pid = phone.running(app, progress)?;
        let before = phone.newest_trace_file(progress)?;
        let user = phone.user.to_string();
        let as_user = if phone.user == 0 { &[][..] } else { &["--user", &user] };
        let signal = line(&[&["run-as", app.package()], as_user, &["kill", "-3", &pid.to_string()]].concat());
        let reply = phone.shell(&signal, progress)?;
        if reply.err.contains("not debuggable") {
            let cause = format!("{} is not debuggable, so its threads cannot be dumped live", app.package());
            return Err(phone.error(cause, &format!("Install a debug build. Or {OTHER_WAY}")));
        }
        if !reply.has_succeeded {
            return Err(phone.error(format!("{app} could not be signalled ({})", reply.complaint), OTHER_WAY));
        }
        let started = Instant::now();
        while started.elapsed() < LONGEST_DUMP {
            progress.pause(POLL)?;
            let file =
                phone.newest_trace_file(progress)?.filter(|it| it.pid() == Some(pid) && Some(it) != before.as_ref());
            if let Some((file, threads)) = file.as_ref().and_then(|file| Some((file, file.first_process()?))) {
                let stem = format!("threads-{}", super::folder::stamp(file.time()));
                return self.folder.write(&format!("{threads}\n"), &stem, "txt", Kind::Text);
            }
            if !phone.has_process(pid, progress)? {
                let cause =
                    format!("{app} died{} before its threads were dumped", phone.why_it_ended(app, pid, progress));
                return Err(phone.error(cause, "`defrost capture anr` has its stacks if it died of an ANR."));
            }
        }
        Err(phone.error(format!("{app} wrote no thread dump in {} s", LONGEST_DUMP.as_secs()), OTHER_WAY))
    }
}
