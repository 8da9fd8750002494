//! Files are read as the programs that write them mean them.

use std::io::Write;

use stream_io::{Input, Reader};

use crate::{Outcome, options, read, read_with};

#[test]
fn quotes_that_would_swallow_rows_are_questioned() {
    let copied = "x\tnote\ty\n1\t\"rush\t1\n2\tok\t0\n3\t6\"\t0\n";
    read("t.tsv", copied).fails_with(&["line 2", "rush", "--quotes none"]);
    read_with("t.tsv", copied, r#""quotes": "none""#).has_rows(&[
        "+ x:1 note=\"rush",
        "- x:2 note=ok",
        "- x:3 note=6\"",
    ]);
    assert_eq!(read_with("t.tsv", copied, r#""quotes": "double""#).rows.len(), 1);
    read("t.csv", copied.replace('\t', ",")).says("--quotes none");

    let escaped = "x,note,y\n1,\"a \\\"b\\\\\",1\n2,\"c\\d\",0\n";
    read("t.csv", escaped).fails_with(&["--quotes backslash"]);
    read_with("t.csv", escaped, r#""quotes": "backslash""#)
        .has_rows(&["+ x:1 note=a \"b\\", "- x:2 note=c\\d"]);
}

#[test]
fn a_whole_table_in_one_json_object_is_refused() {
    for text in [
        r#"{"a":{"0":1.5,"1":2},"label":{"0":1,"1":0}}"#,
        r#"{"columns":["a","y"],"data":[[1,0]]}"#,
    ] {
        read("t.json", text).fails_with(&["lines=True"]);
    }
    read("t.json", r#"{"a":[1,2],"sold":1}"#).has_rows(&["+ a.0:1 a.1:2"]);
}

#[test]
fn vowpal_wabbit_text_is_read_as_vowpal_wabbit_reads_it() {
    read("t.vw", "1 | :1 :5 |u :7 city:Paris\n7\t-1 | a\n")
        .has_rows(&["+ 0:1 1:5 u^0:7 u^city=Paris:1", "- a:1"]);
    let tagged = read_with("t.vw", "1 'a1|f a\n", r#""id": "tag""#);
    assert_eq!((tagged.schema.id_column(), &*tagged.ids[0]), (Some("tag"), "a1"));
    read_with("t.vw", "1 'a1|f a\n", r#""id": "order""#).fails_with(&["--id tag"]);
}

#[test]
fn any_of_several_labels_may_be_the_positive_one() {
    read_with("t.svm", "2,1 1:1\n3,11 1:1\n", r#""positive": "1""#).has_rows(&["+ 1:1", "- 1:1"]);
}

#[test]
fn spaces_end_a_word_of_arff_as_commas_do() {
    let head = "@relation r\n@attribute c {a b}\n@attribute x real\n@attribute y {no,yes}\n@data\n";
    let rows = "{2 yes}\n{0 b 1 3}\nb,1,yes {5}\nb 2,no{2}\nNew York,1,no {3}\n";
    read("t.arff", [head, rows].concat()).has_rows(&[
        "+ c=a",
        "- c=b x:3",
        "+*5 c=b x:1",
        "-*2 c=b x:2",
        "-*3 c=New York x:1",
    ]);
}

#[test]
fn bzip2_of_any_level_and_xz_are_unpacked() {
    for level in [1, 9] {
        let mut packed = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::new(level));
        packed.write_all(b"1 1:2\n").unwrap();
        read("t.svm.bz2", packed.finish().unwrap().repeat(2)).has_rows(&["+ 1:2", "+ 1:2"]);
    }
    let xz = include_bytes!("../fixtures/one_row.svm.xz");
    read("t.svm.xz", xz.repeat(2)).has_rows(&["+ 1:2", "+ 1:2"]);
    read("t.svm.xz", &xz[..30]).fails_with(&["xz data is cut short"]);
}

#[test]
fn a_folder_of_parts_is_one_table() {
    let folder = tempfile::tempdir().unwrap();
    let parts = [
        ("part.10.csv", "y,x\n0,3\nno way\n"),
        ("part.9.csv", "x,y\n2,1\n"),
        ("_SUCCESS", ""),
        (".crc", "?"),
    ];
    parts.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let open =
        || Outcome::of(Reader::open(&Input::Path(folder.path().to_owned()), &options(""), None));
    assert_eq!(open().fails_with(&["part.10.csv, line 3"]).shown(), ["+ x:2", "- x:3"]);
    std::fs::write(folder.path().join("notes.txt"), "").unwrap();
    open().fails_with(&["name one of its files"]);
}
