use crate::{read, read_with};

const ROWS: [&str; 2] = ["+ age:1.5 job=nurse", "- age:2 job=pilot"];

#[test]
fn every_usual_way_to_save_a_table_gives_its_rows() {
    for text in [
        "age,job,y\n1.5,nurse,1\n2,pilot,0\n",
        "age;job;y\r\n1,5;nurse;1\r\n2;pilot;0",
        "age\tjob\ty\n1.5\tnurse\t1\n2\tpilot\t0\n",
        "age|job|y\n1.5|nurse|1\n2|pilot|0\n",
        "age  job   y\n1.5  nurse 1\n2    pilot 0\n",
        "\u{feff}\"age\",\"job\",\"y\"\n\"1,5\",\"nurse\",\"1\"\n\"2\",\"pilot\",\"0\"\n",
        " age , job , y \n 1.5 , \"nurse\" , 1 \n2,\u{a0}pilot,0\n",
        "\nage,job,y\n\n1.5,nurse,1\n,,\n2,pilot,0\n,,\n\n",
        "Staff list\n\nage,job,y\n1.5,nurse,1\n2,pilot,0\n",
        "Staff list,,\nMade on 1 May,,\nage,job,y\n1.5,nurse,1\n2,pilot,0\n",
        "Staff, by age\nage,job,y\n1.5,nurse,1\n2,pilot,0\n",
        "sep=;\nage;job;y\n1.5;nurse;1\n2;pilot;0\n",
        "# note\n# age,job,y\n1.5,nurse,1\n# note\n2,pilot,0\n",
        "age,job,y,\n1.5,nurse,1,\n2,pilot,0,\n",
        "age,job,y\n1.5,nurse,1,\n2,pilot,0,\n",
        ",age,job,y\n0,1.5,nurse,1\n1,2,pilot,0\n",
        "age,job,y\nr1,1.5,nurse,1\nr2,2,pilot,0\n",
        "age,job,y\n1.5,nurse,1\n\u{feff}age,job,y\n2,pilot,0\n",
        "age,job,y\r1.5,nurse,1\r2,pilot,0\r",
        "age,job,y\n1.5,nurse,1\n2,pilot,0\nTotal,,1\n",
        "Class,age,job\nYes,1.5,nurse\nNO,2,pilot\n",
    ] {
        for name in ["a.csv", "a.txt"] {
            let outcome = read(name, text);
            assert_eq!(outcome.shown(), ROWS, "{text:?}: {}\n{:?}", outcome.notes, outcome.error);
            outcome.has_rows(&ROWS);
        }
    }
}

#[test]
fn a_header_is_told_from_a_row() {
    read("a.csv", "1.5,a,1\n2,b,0\n").has_rows(&["+ 0:1.5 1=a", "- 0:2 1=b"]).says("no header");
    read("a.csv", "1,5;1\n2,5;0\n").has_rows(&["+ 0:1.5", "- 0:2.5"]);
    read("a.csv", "0,1,2,target\n5,0,6,1\n").has_rows(&["+ 0:5 2:6"]);
    read("a.csv", "0,1,2,outcome\n5,0,6,yes\n").has_rows(&["+ 0:5 2:6"]);
    read("a.csv", "0,1,2\n5,6,1\n").has_rows(&["+ 0:5 1:6"]);
    read("a.csv", "colour,edible\nred,no\n").has_rows(&["- colour=red"]);
    read("a.csv", "red,n\nred,y\n").has_rows(&["- 0=red", "+ 0=red"]);
    read("a.csv", "1,2,yes\n3,4,no\n").has_rows(&["+ 0:1 1:2", "- 0:3 1:4"]);
    read_with("a.csv", "7,8\n5,1\n", r#""header": true"#).has_rows(&["+ 7:5"]);
    read_with("a.csv", "a,no\nb,yes\n", r#""header": false"#).has_rows(&["- 0=a", "+ 0=b"]);
}

#[test]
fn quotes_hold_delimiters_and_line_ends() {
    let text = "a,b,y\n\"x, \"\"z\"\"\",1,1\n\"two\nlines\",2,0\n5\" disk,3,0\nx,abc,1\n";
    let outcome = read("a.csv", text);
    assert_eq!(outcome.shown(), ["+ a=x, \"z\" b:1", "- a=two\nlines b:2", "- a=5\" disk b:3"]);
    outcome.fails_with(&["a.csv, line 6, column `b`: `abc` is not a number", "--categorical"]);
}

#[test]
fn a_stray_quote_costs_one_row() {
    let text = "a,y\nx,1\n\"open,0\nz,0\n\"w\",1\n\"last,1\n";
    read("a.csv", text).fails_with(&["line 3", "quote"]);
    read("a.csv", "\"a,y\n1,1\n2,0\n").fails_with(&["line 1", "quote"]);
    let skipping = read_with("a.csv", text, r#""skip-bad-rows": true"#);
    assert_eq!(skipping.has_rows(&["+ a=x", "- a=z", "+ a=w"]).skipped, 2);
}

#[test]
fn missing_values_are_not_zeros() {
    for missing in ["", "NA", "NaN", "?", "null", "#N/A"] {
        let text = format!("a,b,y\n1,x,1\n{missing},{missing},0\n0,x,{missing}\n");
        read("a.csv", text).has_rows(&["+ a:1 b=x", "- a:?", "? b=x"]);
    }
}

#[test]
fn timestamps_constants_and_extremes_stay_as_they_are() {
    read("a.csv", "t,on,c,y\n1700000000,1,7,1\n5e19,0,7,0\n1e308,1,7,0\n").has_rows(&[
        "+ t:1700000000 on:1 c:7",
        "- t:5e19 c:7",
        "- t:1e308 on:1 c:7",
    ]);
    read("a.csv", "a,y\n1,1\n-inf,0\n").fails_with(&["line 3", "`-inf` is not a finite number"]);
}

#[test]
fn kinds_come_from_the_first_thousand_rows() {
    let head = "code,late,n,y\n".to_owned()
        + &"12345678,,1,0\n".repeat(900)
        + "68fd1e64,,1,1\n7e0ccccf,,1,1\n";
    let text = head + &"a1,,2,0\n".repeat(200) + "a1,new,3,0\na1,new,many,0\n";
    let outcome = read("a.csv", text);
    outcome.says("categorical columns: code").fails_with(&["line 1105, column `n`", "`many`"]);
    assert_eq!(outcome.shown().last().unwrap(), "- code=a1 late=new n:3");
}

#[test]
fn a_ragged_row_is_a_bad_row() {
    read("a.csv", "a,b,y\n1,2,1\n1,0\n").fails_with(&["line 3", "2 cells", "3 columns"]);
    read("a.csv", "a,b,y\n1,2,1\n1,2,1\n1,2,3,0\n").fails_with(&["line 4", "4 cells"]);
}

#[test]
fn an_ambiguous_comma_is_asked_about() {
    let text = "a;y\n1,234;1\n";
    read("a.csv", text).fails_with(&["`1,234`", "--decimal"]);
    read_with("a.csv", text, r#""decimal": "comma""#).has_rows(&["+ a:1.234"]);
    read_with("a.csv", text, r#""decimal": "point""#).has_rows(&["+ a:1234"]);
    read("a.csv", "a;y\n1.234;1\n0,5;0\n").has_rows(&["+ a:1234", "- a:0.5"]);
    read("a.csv", "a,y\n\"$1,234.5\",1\n").has_rows(&["+ a:1234.5"]);
}

#[test]
fn options_give_columns_their_parts() {
    let text = "key,day,w,leak,won,x\nk1,3,2,1,yes,1\nk2,3.0,,1,no,2\n";
    let members =
        r#""id": "key", "categorical": ["day"], "weight": "w", "drop": ["leak"], "label": "Won""#;
    let outcome = read_with("a.csv", text, members);
    assert_eq!(outcome.has_rows(&["+*2 day=3 x:1", "- day=3 x:2"]).ids, ["k1", "k2"]);
    read_with("a.csv", text, r#""drop": ["leek"]"#).fails_with(&["no column `leek`", "`leak`"]);
}

#[test]
fn dates_out_of_order_are_left_out_and_identifiers_pointed_out() {
    let rows = (1..=25).map(|day| format!("{day},2024-01-{:02},u{day},1\n", 26 - day));
    let outcome = read("a.csv", "n,when,user,y\n".to_owned() + &rows.collect::<String>());
    outcome.says("left out as dates or times: when");
    outcome.says("`n` looks like an identifier").says("`user` looks like an identifier");
    assert_eq!(outcome.shown()[0], "+ n:1 user=u1");
}

#[test]
fn a_category_is_the_same_however_it_is_composed() {
    let text = "job,y\ncafé owner,1\ncafe\u{301}\u{a0}owner,1\nCafé owner,1\n";
    read("a.csv", text)
        .has_rows(&["+ job=café owner", "+ job=café owner", "+ job=Café owner"])
        .says("differ only in letter case");
}

#[test]
fn encodings_are_honoured_and_never_guessed() {
    let text = "\u{feff}job,y\ncafé,1\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    read("a.csv", &utf16).has_rows(&["+ job=café"]);
    read("a.csv", &utf16[2..]).fails_with(&["--encoding utf-16le"]);
    let latin = b"job,y\ncaf\xe9,1\n";
    read("a.csv", latin).fails_with(&["line 2", "not UTF-8", "--encoding"]);
    read_with("a.csv", latin, r#""encoding": "latin-1""#).has_rows(&["+ job=café"]);
}

#[test]
fn runs_of_zeros_keep_every_value_in_its_column() {
    const WIDTH: usize = 20;
    let header: String = (0..WIDTH).map(|column| format!("c{column},")).collect();
    let (mut text, mut expected) = (header + "code,y\n", Vec::new());
    for (column, value) in (0..WIDTH).flat_map(|at| ["0.5", "10", "0"].map(|value| (at, value))) {
        let mut cells = ["0"; WIDTH];
        cells[column] = value;
        text += &format!("{},0,0\n", cells.join(","));
        let number = if value == "0" { String::new() } else { format!(" c{column}:{value}") };
        expected.push(format!("-{number} code=0"));
    }
    let options = r#""categorical": ["code"]"#;
    let expected: Vec<_> = expected.iter().map(String::as_str).collect();
    read_with("a.csv", &text, options).has_rows(&expected);
    let long = format!("{text}{}0\n{text}", "0,".repeat(WIDTH + 2));
    read_with("a.csv", long, options).fails_with(&["line 62", "23 cells"]);
}

#[test]
fn warnings_about_the_columns_come_before_those_about_rows() {
    let outcome = read_with("a.csv", "id,x,y\n1,2,1\n2,3,0\n3\n", r#""skip-bad-rows": true"#);
    outcome.says("name it in --id or --drop\nskipped a.csv, line 4");
}
