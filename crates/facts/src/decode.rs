//! From the bytes that editors save to text.

/// How much of a file is examined to tell text from binary data.
const SNIFF: usize = 1024;

/// Reads UTF-8, UTF-16 or Latin-1, dropping a byte-order mark. `None` for binary data.
pub fn decode(mut bytes: Vec<u8>) -> Option<String> {
    match bytes[..] {
        [0xEF, 0xBB, 0xBF, ..] => drop(bytes.drain(..3)),
        [0xFF, 0xFE, ..] => return Some(utf16(&bytes[2..], u16::from_le_bytes)),
        [0xFE, 0xFF, ..] => return Some(utf16(&bytes[2..], u16::from_be_bytes)),
        _ => {}
    }
    let head = &bytes[..bytes.len().min(SNIFF)];
    let has_nul = head.contains(&0);
    if has_nul && is_ascii_in_utf16(head, 0) {
        return Some(utf16(&bytes, u16::from_le_bytes));
    }
    if has_nul && is_ascii_in_utf16(head, 1) {
        return Some(utf16(&bytes, u16::from_be_bytes));
    }
    match String::from_utf8(bytes) {
        Ok(text) => Some(text),
        Err(_) if has_nul => None,
        Err(error) => Some(error.as_bytes().iter().map(|&byte| char::from(byte)).collect()),
    }
}

/// Source code is nearly all ASCII, so UTF-16 with no mark shows as a zero in every other byte.
fn is_ascii_in_utf16(head: &[u8], low: usize) -> bool {
    let ascii = head.chunks_exact(2).filter(|pair| pair[low] != 0 && pair[1 - low] == 0).count();
    ascii * 10 > head.len() * 4
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]]));
    char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "café = 1 + 2\r\n";
        let wide = |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        let saved = [
            text.as_bytes().to_vec(),
            [&[0xEF, 0xBB, 0xBF], text.as_bytes()].concat(),
            [vec![0xFF, 0xFE], wide(u16::to_le_bytes)].concat(),
            [vec![0xFE, 0xFF], wide(u16::to_be_bytes)].concat(),
            wide(u16::to_le_bytes),
            text.chars().map(|c| c as u8).collect(),
        ];
        for bytes in saved {
            assert_eq!(decode(bytes).as_deref(), Some(text));
        }
    }

    #[test]
    fn binary_data_is_not_text() {
        assert_eq!(decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".to_vec()), None);
    }
}
