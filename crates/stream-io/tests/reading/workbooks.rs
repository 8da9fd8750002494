//! Excel workbooks. A sheet is written here as lines of cells between bars.

use std::io::{Cursor, Write};

use proptest::prelude::*;
use stream_core::Task;
use stream_io::{Input, Reader};
use zip::write::SimpleFileOptions;

use crate::{Outcome, options, read, read_with, resume};

const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
/// `45000@1` is a number with the first of these formats.
const FORMATS: [&str; 6] = ["yyyy-mm-dd", "d/m/yy h:mm", "h:mm", "[h]:mm:ss", "00000", "0.0%"];

type Parts = Vec<(String, String)>;

/// Text starts with a letter or an apostrophe, an error with `#`, and a formula with `=`.
fn cell(text: &str, place: &str) -> String {
    let (value, style) = text.split_once('@').unwrap_or((text, "0"));
    let (kind, body) = match value.as_bytes() {
        [] => ("n", String::new()),
        b"TRUE" | b"FALSE" => ("b", format!("<v>{}</v>", u8::from(value == "TRUE"))),
        [b'#', ..] => ("e", format!("<v>{value}</v>")),
        [b'=', ..] => ("n", format!("<f>A1</f><v>{}</v>", &value[1..])),
        [b'0'..=b'9' | b'-', ..] => ("n", format!("<v>{value}</v>")),
        _ => ("inlineStr", format!("<is><t>{}</t></is>", value.trim_start_matches('\''))),
    };
    format!(r#"<c r="{place}" s="{style}" t="{kind}">{body}</c>"#)
}

fn sheet(lines: &str) -> String {
    let row = |(line, number): (&str, u32)| {
        let cells = line.split('|').zip('A'..).map(|(c, at)| cell(c, &format!("{at}{number}")));
        format!(r#"<row r="{number}">{}</row>"#, cells.collect::<String>())
    };
    let rows: String = lines.lines().zip(1..).map(row).collect();
    format!(r#"<worksheet><dimension ref="A1"/><sheetData>{rows}</sheetData></worksheet>"#)
}

/// A sheet whose name starts with a dot is hidden.
fn parts(sheets: &[(&str, &str)]) -> Parts {
    let link = |id: usize, kind: &str, target: &str| {
        format!(r#"<Relationship Id="r{id}" Type="{OFFICE}/{kind}" Target="{target}"/>"#)
    };
    let (mut parts, mut names, mut links) = (Parts::new(), String::new(), String::new());
    for (id, (name, lines)) in sheets.iter().enumerate() {
        let state = if name.starts_with('.') { "hidden" } else { "visible" };
        names += &format!(r#"<sheet name="{name}" state="{state}" r:id="r{id}"/>"#);
        links += &link(id, "worksheet", &format!("sheet{id}.xml"));
        parts.push((format!("xl/sheet{id}.xml"), sheet(lines)));
    }
    let (formats, styles): (String, String) = (FORMATS.iter().zip(164..))
        .map(|(code, id)| {
            let format = format!(r#"<numFmt numFmtId="{id}" formatCode="{code}"/>"#);
            (format, format!(r#"<xf numFmtId="{id}"/>"#))
        })
        .unzip();
    let styles = format!(r#"<numFmts>{formats}</numFmts><cellXfs><xf numFmtId="0"/>{styles}"#);
    let book = format!(r#"<workbookPr date1904="0"/><sheets>{names}</sheets>"#);
    let root = link(0, "officeDocument", "xl/workbook.xml");
    let others = [
        ("[Content_Types].xml", "<Types/>".to_owned()),
        ("_rels/.rels", format!("<Relationships>{root}</Relationships>")),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        ("xl/workbook.xml", format!("<workbook>{book}</workbook>")),
        ("xl/styles.xml", format!("<styleSheet>{styles}</cellXfs></styleSheet>")),
    ];
    parts.extend(others.map(|(name, xml)| (name.to_owned(), xml)));
    parts
}

fn zipped(parts: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in parts {
        archive.start_file(name.as_ref(), SimpleFileOptions::default()).unwrap();
        archive.write_all(contents.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn workbook(lines: &str) -> Vec<u8> {
    zipped(&parts(&[("Data", lines)]))
}

fn edited(lines: &str, from: &str, to: &str) -> Vec<u8> {
    let mut parts = parts(&[("Data", lines)]);
    parts.iter_mut().for_each(|(_, xml)| *xml = xml.replace(from, to));
    zipped(&parts)
}

#[test]
fn a_sheet_gives_the_rows_that_its_csv_does_in_every_task() {
    let (mut lines, mut csv) =
        ("at|x|town|member|y\n".to_owned(), "at,x,town,member,y\n".to_owned());
    for row in 0..3000 {
        let (x, town) = (f64::from(row % 17) / 7.0, ["Ayr", "a \"b\", c", ""][row as usize % 3]);
        let (flag, y) = (["TRUE", "FALSE"][row as usize % 2], row % 5);
        let at = jiff::civil::date(2024, 3, 1).at(0, 0, 0, 0)
            + jiff::SignedDuration::from_mins(7 * i64::from(row));
        lines += &format!("{}@2|{x}|{town}|{flag}|{y}\n", 45352.0 + f64::from(7 * row) / 1440.0);
        csv += &format!("{at},{x},\"{}\",{flag},{y}\n", town.replace('"', "\"\""));
    }
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&workbook(&lines)).unwrap();
    for members in [r#""positive": "1""#, r#""task": "multiclass""#, r#""task": "regression""#] {
        let expected = read_with("t.csv", &csv, members);
        let found =
            Outcome::of(Reader::open(&Input::from_arg(file.path()), &options(members), None));
        found.says("Excel workbook, sheet `Data`").says("clock, as the only column of dates: at");
        assert_eq!(found.rows.len(), 3000);
        assert!(found.rows == expected.rows && found.shown() == expected.shown(), "{members}");
    }
}

#[test]
fn cells_are_what_the_sheet_shows() {
    let values = ["45364@1", "45364.8784722222@2", "45364@2", "0.375@3", "1.5@4", "1234@5"];
    let more =
        ["'01234", "0.075@6", "59@1", "61@1", "2958465@1", "2958465.999999999@2", "=7", "#N/A"];
    let lines: String = values.iter().chain(&more).map(|cell| format!("{cell}|1|0\n")).collect();
    let found = read_with("t.xlsx", workbook(&format!("id|x|y\n{lines}")), r#""id": "id""#);
    assert_eq!(
        found.ids.join("|"),
        "2024-03-13|2024-03-13 21:05:00|2024-03-13 00:00:00|09:00:00|129600|01234|01234|0.075|\
         1900-02-28|1900-03-01|9999-12-31|9999-12-31|7|"
    );
    let from_1904 = edited("id|x|y\n43902.5@2|1|0", r#"date1904="0""#, r#"date1904="1""#);
    assert_eq!(read_with("t.xlsx", from_1904, r#""id": "id""#).ids, ["2024-03-13 12:00:00"]);
}

#[test]
fn titles_gaps_and_totals_are_no_rows() {
    let lines = "\n|Sales in March\n\n|town||x|y||\n|Ayr||1.5|1\n\n|Oslo||#N/A|0\n|Total||=1.5|";
    read("t.xlsx", workbook(lines))
        .has_rows(&["+ town=Ayr x:1.5", "- town=Oslo x:?"])
        .says("below a title")
        .says("a row of totals");
    read("t.xlsx", workbook("")).has_rows(&[]);
}

#[test]
fn a_fault_is_placed_by_the_sheets_own_rows() {
    let lines = "Title\n\nnote|x|y\na&#10;b&#10;c|1|1\nd|2|0\ne&#10;f|#DIV/0!|1\ng|3|0";
    read("t.xlsx", workbook(lines)).fails_with(&["t.xlsx, row 6, column `x`", "#DIV/0!"]);
    read_with("t.xlsx", workbook(lines), r#""skip-bad-rows": true"#).has_rows(&[
        "+ note=a\nb\nc x:1",
        "- note=d x:2",
        "- note=g x:3",
    ]);
}

#[test]
fn numbers_stored_as_text_never_change_those_stored_as_numbers() {
    read("t.xlsx", workbook("a|b|y\n'1,5|1.234|1\n'2.000,25|2|0"))
        .has_rows(&["+ a:1.5 b:1.234", "- a:2000.25 b:2"]);
    let unclear = workbook("a|b|y\n'1,500|1.234|1");
    read("t.xlsx", &unclear).fails_with(&["--decimal"]);
    read_with("t.xlsx", &unclear, r#""decimal": "comma""#).has_rows(&["+ a:1.5 b:1.234"]);
    read_with("t.xlsx", &unclear, r#""decimal": "point""#).has_rows(&["+ a:1500 b:1.234"]);
}

#[test]
fn formulas_that_were_never_computed_are_not_missing_values() {
    read("t.xlsx", workbook("x|y\n=|1\n=|0")).fails_with(&["formulas in row 2", "save it"]);
    read("t.xlsx", workbook("x|y\n1|1\n=|=")).has_rows(&["+ x:1"]).says("formulas in row 3");
}

#[test]
fn a_sheet_is_chosen_only_where_one_can_be_meant() {
    let (notes, march, april) = ("Read me\nBy Ann", "x|y\n3|1", "x|y\n4|0");
    let one = zipped(&parts(&[("Notes", notes), (".lists", april), ("March", march), ("New", "")]));
    read("t.xlsx", &one).has_rows(&["+ x:3"]).says("sheet `March`");
    read_with("t.xlsx", &one, r#""sheet": ".lists""#).has_rows(&["- x:4"]);
    let two = zipped(&parts(&[("March", march), ("Notes", notes), ("April", april)]));
    read("t.xlsx", &two).fails_with(&["March, April", "--sheet"]);
    read_with("t.xlsx", &two, r#""sheet": "april""#).has_rows(&["- x:4"]);
    read_with("t.xlsx", &two, r#""sheet": "Aprl""#).fails_with(&["did you mean `April`"]);
}

#[test]
fn what_is_no_workbook_is_called_by_its_name() {
    read("t.ods", zipped(&[("mimetype", ""), ("content.xml", "")])).fails_with(&[".ods", ".xlsx"]);
    read("t.xlsb", zipped(&[("xl/workbook.bin", "")])).fails_with(&[".xlsb", "save it as"]);
    read("t.zip", zipped(&[("t.csv", "x,y")])).fails_with(&["a ZIP archive; unpack"]);
    read("t.xls", b"\xd0\xcf\x11\xe0....").fails_with(&["(.xls)", "password"]);
    read("t.xlsx", "x,y\n1,1\n").fails_with(&["not a workbook", "--format"]);
    read("t.xlsx", &workbook("x|y\n1|1")[..300]).fails_with(&["cut short"]);
}

#[test]
fn a_small_workbook_cannot_stand_for_a_huge_table() {
    let lines = "x|y\n1|1\n2|0";
    let padded = format!("<sheetData>{}", " ".repeat(17 << 20));
    read("t.xlsx", edited(lines, "<sheetData>", &padded)).fails_with(&["zip bomb"]);
    read("t.xlsx", edited(lines, r#"ref="A1""#, r#"ref="A1:XFD1048576""#))
        .has_rows(&["+ x:1", "- x:2"]);
    read("t.xlsx", edited(lines, r#""B3""#, r#""B4000000000""#)).fails_with(&["damaged"]);
    read("t.xlsx", edited(lines, r#""A3""#, r#""A2""#)).fails_with(&["out of order"]);
    let (across, down) = ("<c><v>1</v></c>".repeat(16_000), "<row><c><v>1</v></c></row>");
    let scattered = format!("<sheetData><row>{across}</row>{}", down.repeat(10_000));
    read("t.xlsx", edited("", "<sheetData>", &scattered)).fails_with(&["outside the table"]);
}

proptest! {
    /// The XML is changed before it is packed, as the archive's checksums stop any later change.
    #[test]
    fn a_changed_workbook_gives_sound_rows_or_a_message(
        part in prop_oneof![5 => Just(0_usize), 1 => 1..7_usize],
        changes in prop::collection::vec(
            (any::<prop::sample::Index>(), 0..3_usize, "[0-9]{1,12}|e[0-9]{1,3}|[-A-Zbdens<>/\"&,.\n]?"),
            1..4,
        ),
        task in prop::sample::select(&[Task::Binary, Task::Multiclass, Task::Regression][..]),
    ) {
        let lines = "Title\nat|x|zip|ok|y\n45364.5@2|1.5@4|12@5|TRUE|1\n45365@1|#N/A|'a,b|=2|0";
        let mut parts = parts(&[("Data", lines), ("Notes", "Read me")]);
        let xml = &mut parts[part].1;
        for (place, length, text) in changes {
            // Values and references are changed, as broken tags all end alike.
            let digits: Vec<_> = xml.match_indices(char::is_numeric).map(|(at, _)| at).collect();
            let at = if digits.is_empty() { place.index(xml.len()) } else { *place.get(&digits) };
            xml.replace_range(at..xml.len().min(at + length), &text);
        }
        let mut options = options(r#""skip-bad-rows": true"#);
        options.task = Some(task);
        let found = resume("t.xlsx", zipped(&parts), &options, None);
        prop_assert!(found.rows.len() <= 12);
        for (row, label, _) in &found.rows {
            prop_assert!(row.as_row().width() <= found.schema.feature_count());
            prop_assert!(row.as_row().features().iter().all(|f| f.value().is_finite()));
            prop_assert!(label.is_none_or(f64::is_finite));
        }
        prop_assert!(found.saved().is_some());
    }
}
