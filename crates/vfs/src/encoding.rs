//! Between the bytes that editors save and text.

/// How much of a file is examined to tell text from binary data.
pub const SNIFF: usize = 1024;

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    /// The byte-order mark, if there is one.
    mark: &'static [u8],
    units: Units,
    /// Its lines end in a lone carriage return, which the text has as a line feed.
    has_cr_lines: bool,
}

#[derive(Clone, Copy, Debug)]
enum Units {
    Utf8,
    Latin1,
    Utf16Little,
    Utf16Big,
}

const MARKS: [(&[u8], Units); 3] = [
    (&[0xEF, 0xBB, 0xBF], Units::Utf8),
    (&[0xFF, 0xFE], Units::Utf16Little),
    (&[0xFE, 0xFF], Units::Utf16Big),
];

/// Reads UTF-8, Latin-1, or UTF-16 with its byte-order mark. A mark is dropped. `None` for binary data.
pub fn decode(bytes: Vec<u8>) -> Option<String> {
    Encoding::decode(bytes).map(|(text, _)| text)
}

impl Encoding {
    pub fn decode(mut bytes: Vec<u8>) -> Option<(String, Self)> {
        let (mark, units) =
            MARKS.into_iter().find(|(mark, _)| bytes.starts_with(mark)).unwrap_or((&[], Units::Utf8));
        bytes.drain(..mark.len());
        let has_nul = bytes[..bytes.len().min(SNIFF)].contains(&0);
        let (text, units) = match units {
            Units::Utf16Little => (utf16(&bytes, u16::from_le_bytes), units),
            Units::Utf16Big => (utf16(&bytes, u16::from_be_bytes), units),
            Units::Utf8 | Units::Latin1 => match String::from_utf8(bytes) {
                Ok(text) => (text, Units::Utf8),
                Err(_) if has_nul => return None,
                Err(error) => {
                    (error.as_bytes().iter().map(|&byte| char::from(byte)).collect(), Units::Latin1)
                }
            },
        };
        let has_cr_lines = has_cr_lines(&text);
        let text = if has_cr_lines { text.replace('\r', "\n") } else { text };
        Some((text, Self { mark, units, has_cr_lines }))
    }

    /// What Latin-1 cannot hold becomes `?`.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let mut bytes = self.mark.to_vec();
        let text = if self.has_cr_lines { &text.replace('\n', "\r") } else { text };
        match self.units {
            Units::Utf8 => bytes.extend(text.bytes()),
            Units::Latin1 => bytes.extend(text.chars().map(|it| u8::try_from(it).unwrap_or(b'?'))),
            Units::Utf16Little => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
            Units::Utf16Big => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        }
        bytes
    }
}

/// Whether a file that starts with these bytes is no text.
pub fn is_binary(head: &[u8]) -> bool {
    head.contains(&0) && !MARKS.iter().any(|(mark, _)| head.starts_with(mark))
}

/// An editor may have added a line feed at the very end.
fn has_cr_lines(text: &str) -> bool {
    let body = text.strip_suffix('\n').map_or(text, |it| it.strip_suffix('\r').unwrap_or(it));
    !body.contains('\n') && body.contains('\r')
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
            text.chars().map(|c| c as u8).collect(),
        ];
        for bytes in saved {
            let (decoded, encoding) = Encoding::decode(bytes.clone()).unwrap();
            assert_eq!((decoded.as_str(), encoding.encode(text)), (text, bytes));
        }
    }

    #[test]
    fn binary_data_is_not_text() {
        assert_eq!(decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".to_vec()), None);
    }
}
