//! Bytes to text: UTF-8 or UTF-16, with or without a byte order mark, and with stray bytes tolerated.

use std::borrow::Cow;

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (body, unit): (_, fn([u8; 2]) -> u16) = match bytes {
        [0xff, 0xfe, body @ ..] => (body, u16::from_le_bytes),
        [0xfe, 0xff, body @ ..] => (body, u16::from_be_bytes),
        _ if is_utf16(bytes, 1) => (bytes, u16::from_le_bytes),
        _ if is_utf16(bytes, 0) => (bytes, u16::from_be_bytes),
        _ => {
            let body = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
            // The strict check is several times faster than the lossy one, and nearly always passes.
            return str::from_utf8(body).map_or_else(|_| String::from_utf8_lossy(body), Cow::Borrowed);
        }
    };
    let units = body.chunks_exact(2).map(|pair| unit([pair[0], pair[1]]));
    char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// For a large file that is read as bytes: only a byte order mark or UTF-16 costs a pass over it.
pub fn into_utf8(bytes: Vec<u8>) -> Vec<u8> {
    let is_plain = bytes.first().is_none_or(u8::is_ascii) && !is_utf16(&bytes, 0) && !is_utf16(&bytes, 1);
    if is_plain { bytes } else { decode(&bytes).into_owned().into_bytes() }
}

/// Mostly ASCII in UTF-16 has a zero in one half of nearly every pair.
fn is_utf16(bytes: &[u8], zero_at: usize) -> bool {
    let pairs = bytes.chunks_exact(2).take(128);
    let count = pairs.len();
    count >= 4 && pairs.filter(|pair| pair[zero_at] == 0 && pair[1 - zero_at] != 0).count() * 4 >= count * 3
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn utf16_is_read_in_both_orders_with_or_without_a_mark() {
        for text in ["\u{feff}main é thread", "main é thread"] {
            for unit in [u16::to_le_bytes, u16::to_be_bytes] {
                assert_eq!(decode(&text.encode_utf16().flat_map(unit).collect::<Vec<_>>()), "main é thread");
            }
        }
    }

    #[test]
    fn a_stray_byte_costs_one_character() {
        assert_eq!(decode(b"\xef\xbb\xbfa\xffb"), "a\u{fffd}b");
    }
}
