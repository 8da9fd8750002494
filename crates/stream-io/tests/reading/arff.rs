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
fn a_percent_sign_starts_a_comment_unless_that_leaves_too_few_values() {
    let head = "@relation r%a\n@attribute c {a,b}%b\n@attribute x real%c\n\
                @attribute y {no,yes}\n@data%d\n";
    let rows = "a,1,yes%note, more\nb,2,'no'%\nNew York,3,yes%e\n{1 4,2 yes}%f\na,50%,no\n";
    read("a.arff", [head, rows].concat()).has_rows(&[
        "+ c=a x:1",
        "- c=b x:2",
        "+ c=New York x:3",
        "+ c=a x:4",
        "- c=a x:0.5",
    ]);
    let text = "@attribute y {0,1}\n@attribute off% {5%,10%}\n@data\n1,10%\n{0 0} % note\n";
    read("a.arff", text).has_rows(&["+ off%=10%", "- off%=5%"]);
}

#[test]
fn a_declaration_may_run_over_lines() {
    let head = "@relation\n r\n@attribute k\n{ % kinds\n 'p q',% first\n\n r\n}\n\
                @attribute\nx,\n% its type\nreal\n@attribute y {0,\n1}\n@data r,2,1\n";
    read("a.arff", [head, "{1 3}\nr,,4,,0\n"].concat()).has_rows(&[
        "+ k=r x:2",
        "- k=p q x:3",
        "- k=r x:4",
    ]);
    read("a.arff", [head, "r,2\n"].concat()).fails_with(&["line 16", "2 values"]);
    read("a.arff", "@attribute k\n@attribute y real\n@data\n").fails_with(&["line 2", "the type"]);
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
