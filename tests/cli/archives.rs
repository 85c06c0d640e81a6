use crate::support::*;

#[test]
fn gzip_and_utf16_give_the_same_report() {
    let sandbox = Sandbox::new();
    let text = text_of(fixture("anr/dropbox-chain.txt"));
    let utf16: Vec<u8> =
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("plain", &text).write("packed", gzip(text.as_bytes())).write("wide", utf16);
    for file in ["packed", "wide"] {
        assert_eq!(sandbox.out(&["anr", file]), sandbox.out(&["anr", "plain"]));
    }
    sandbox.write("cut", &gzip(text.as_bytes())[..300]).refuses(&["anr", "cut"], &["cut", "gzip cannot be unpacked"]);
}

#[test]
fn a_bugreports_zip_opens_on_the_last_anr_and_counts_each_anr_once() {
    let bugreport = text_of(fixture("anr/bugreport-binder-deadlock.txt"));
    let last = bugreport.split("VM TRACES AT LAST ANR").nth(1).unwrap().split("\n------ ").next().unwrap();
    let older = dump(&[idle_main()]);
    let members = [
        ("FS/data/anr/anr_1", older.as_str()),
        ("FS/data/anr/anr_2", last),
        ("bugreport-x.txt", &bugreport),
        ("version.txt", "2.0"),
    ];
    let report = Sandbox::new().write("b.zip", zip(&members)).json(&["anr", "b.zip"]);
    assert_eq!((report["application"].as_str(), report["entries"].as_u64()), (Some("com.example.notes"), Some(2)));
}

#[test]
fn a_zip_that_would_inflate_past_the_limit_is_refused() {
    let mut bytes = zip(&[("bugreport.txt", "small")]);
    let directory = bytes.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    bytes[directory + 24..directory + 28].copy_from_slice(&3_000_000_000u32.to_le_bytes());
    Sandbox::new().write("b.zip", bytes).refuses(&["anr", "b.zip"], &["b.zip", "limit of 1.0 GiB"]);
}
