//! system_server records an ANR as two counters, whose names carry everything.

use super::model::AnrRecord;

const ERROR_ID: &str = "ErrorId:";
const SUBJECT: &str = "Subject(for ErrorId ";

pub fn is_record(counter: &[u8]) -> bool {
    counter.starts_with(ERROR_ID.as_bytes()) || counter.starts_with(SUBJECT.as_bytes())
}

/// `ErrorId:<process> <pid>#<uuid>`, joined to `Subject(for ErrorId <uuid>):<subject>`.
pub fn from_counters(counters: &[(i64, String)]) -> Vec<AnrRecord> {
    let subjects: std::collections::HashMap<_, _> =
        counters.iter().filter_map(|(_, name)| name.strip_prefix(SUBJECT)?.split_once("):")).collect();
    let record = |(time, name): &(i64, String)| {
        let (who, error_id) = name.strip_prefix(ERROR_ID)?.rsplit_once('#')?;
        let numbered = who.rsplit_once(' ').and_then(|(process, pid)| Some((process, Some(pid.parse().ok()?))));
        let (process, pid) = numbered.unwrap_or((who, None));
        Some(AnrRecord {
            time: *time,
            process: process.trim().to_owned(),
            pid,
            error_id: error_id.to_owned(),
            subject: subjects.get(error_id).map(|it| it.to_string()),
        })
    };
    counters.iter().filter_map(record).collect()
}
