//! Tables as CSV, in the forms in which spreadsheets save them.

/// What makes a spreadsheet run a cell.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

#[derive(Debug, PartialEq)]
pub struct Sheet {
    /// That of the header.
    pub line: usize,
    pub header: Vec<String>,
    /// Each with the line on which it starts, and as many cells as the header.
    pub rows: Vec<(usize, Vec<String>)>,
}

/// The header is the first row with a column `key`. What stands above it is passed over, as are blank rows.
/// An error is a line and a clause.
pub fn read(text: &str, key: &str) -> Result<Sheet, (usize, String)> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let is_key = |cell: &str| cell.trim().trim_matches('"').trim().eq_ignore_ascii_case(key);
    let separator_of =
        |line: &str| [',', ';', '\t'].into_iter().find(|&it| line.contains(it) && line.split(it).any(is_key));
    let found = text.lines().enumerate().find_map(|(above, line)| Some((above, separator_of(line)?)));
    let (above, separator) = found.ok_or((1, format!("no row has a column `{key}`")))?;
    let table = &text[text.split_inclusive('\n').take(above).map(str::len).sum()..];
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator as u8)
        .has_headers(false)
        .flexible(true)
        .from_reader(table.as_bytes());
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record.map_err(|it| (above + 1, it.to_string()))?;
        // The position is that of the end of the record before.
        let (start, line) = record.position().map_or((0, 1), |it| (it.byte() as usize, it.line() as usize));
        let line = above + line + table[start..].bytes().take_while(|&it| it == b'\n').count();
        let cells = Vec::from_iter(record.iter().map(|it| as_typed(it.trim()).to_owned()));
        rows.extend(cells.iter().any(|it| !it.is_empty()).then_some((line, cells)));
    }
    let mut rows = rows.into_iter();
    let mut header = rows.next().map(|it| it.1).unwrap_or_default();
    header.truncate(header.iter().rposition(|it| !it.is_empty()).map_or(0, |it| it + 1));
    let fitted = |(line, mut cells): (usize, Vec<String>)| {
        if cells.iter().skip(header.len()).any(|it| !it.is_empty()) {
            return Err((
                line,
                format!("it has more cells than the header; put quotes around a cell with `{separator}`"),
            ));
        }
        cells.resize(header.len(), String::new());
        Ok((line, cells))
    };
    let rows = rows.map(fitted).collect::<Result<_, _>>()?;
    Ok(Sheet { line: above + 1, header, rows })
}

fn needs_guard(cell: &str) -> bool {
    cell.trim_start_matches(['\'', ' ']).starts_with(FORMULA_STARTS)
}

fn as_typed(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|it| needs_guard(it)).unwrap_or(cell)
}

/// A cell that would run as a formula gets the apostrophe that marks it as text.
pub fn write(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        let cells = row.into_iter().map(|it| if needs_guard(&it) { format!("'{it}") } else { it });
        writer.write_record(cells).expect("the rows are equally long");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("memory takes every write")).into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn a_row_knows_its_line() {
        let sheet = read("Plan\r\n\r\nid;note\r\n1;\"a\r\nb\"\r\n;\r\n\r\n2\r\n", "id").unwrap();
        assert_eq!(
            sheet.rows,
            [(4, vec!["1".to_owned(), "a\nb".to_owned()]), (8, vec!["2".to_owned(), String::new()])]
        );
        assert_eq!(read("id,note\n\n1,a,b\n", "id").unwrap_err().0, 3);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_cell_comes_back_as_it_was_and_is_never_a_formula(cell in "[-=+@'\",; \na]{0,6}") {
            let cell = cell.trim().to_owned();
            let text = write([vec!["id".to_owned(), "note".to_owned()], vec!["1".to_owned(), cell.clone()]]);
            let written = csv::Reader::from_reader(text.as_bytes()).records().next().unwrap().unwrap();
            prop_assert!(!written[1].starts_with(FORMULA_STARTS));
            prop_assert_eq!(&read(&text, "id").unwrap().rows[0].1[1], &cell);
        }
    }
}
