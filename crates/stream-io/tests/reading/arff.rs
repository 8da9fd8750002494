use crate::read;

const HEADER: &str = "% about\n@RELATION 'a b'\n\n@Attribute 'net pay'\tREAL % note\n\
    @attribute job{'ward nurse',pilot}\n@attribute note string\n\
    @attribute when DATE \"yyyy-MM-dd HH:mm\"\n@attribute class {no, yes}\n@DATA\n";

#[test]
fn dense_rows_have_quotes_comments_and_trailing_commas() {
    let rows = "1.5, 'ward nurse', \"it\\'s, 5%\", '2024-01-31 10:00', yes,\n% note\n\n\
                ?,?,?,?,no % note\n0,pilot,'?',?,yes,{2}\n";
    read("a.dat", HEADER.to_owned() + rows)
        .has_rows(&[
            "+ net pay:1.5 job=ward nurse note=it's, 5% when:hour=10:1 when:weekday=Wed:1 when:month=Jan:1",
            "- net pay:?",
            "+*2 job=pilot note=?",
        ])
        .says("the only column of dates: when");
}

#[test]
fn a_sparse_row_omits_zeros_and_first_values() {
    let rows = "{0 2, 1 pilot, 4 yes}\n{}\n{ 4 yes,0 ? }\n";
    read("a.arff", HEADER.to_owned() + rows).has_rows(&[
        "+ net pay:2 job=pilot",
        "- job=ward nurse",
        "+ job=ward nurse net pay:?",
    ]);
}

#[test]
fn faults_have_their_line() {
    for (row, cause) in [
        ("1,pilot,no", "3 values for 5 attributes"),
        ("x,pilot,a,?,no", "column `net pay`: `x` is not a number"),
        ("1,'pilot,a,?,no", "never closed"),
        ("{5 1}", "index up to 4"),
        ("{0 1", "the end of the line"),
    ] {
        read("a.arff", HEADER.to_owned() + row).fails_with(&["line 10", cause]);
    }
    read("a.arff", "@relation r\n@attribute bag relational\n")
        .fails_with(&["line 2", "`relational`"]);
    read("a.arff", "@relation r\n@attribute a real\n").fails_with(&["no @data"]);
}
