//! What comes out for ordinary, hostile and degenerate input.

use report::{
    Axis, Bars, Cell, Chart, Figure, HeatMap, Page, Palette, Panel, RankDiagram, Series, Table,
};

const HOSTILE: &str = "<script>\"a\"&\u{1b}[0m";

fn table() -> Table {
    let mut table = Table::new(["name", "value"]);
    table.push(["=a|b_%\n<i>", "-5"]);
    table.push([Cell::from("日本"), Cell::from("1 ± 2").strong()]);
    table
}

#[test]
fn text_stays_text_in_every_format() {
    let table = table();
    assert_eq!(table.csv(), "name,value\n\"'=a|b_%\n<i>\",-5\n日本,1 ± 2\n");
    assert_eq!(
        table.text(),
        "name        value\n----------  -----\n=a|b_% <i>     -5\n日本        1 ± 2\n"
    );
    assert_eq!(
        table.markdown(),
        "| name | value |\n| --- | ---: |\n| =a\\|b\\_% \\<i\\> | -5 |\n| 日本 | **1 ± 2** |\n"
    );
    let latex = table.latex();
    assert!(latex.contains(r"=a\textbar{}b\_\% \textless{}i\textgreater{} & -5 \\"), "{latex}");
    assert!(latex.contains(r"{lr}") && latex.contains(r"\textbf{1 $\pm$ 2}"), "{latex}");
    assert!(table.html().contains("<td>=a|b_% &lt;i&gt;</td>"));
}

#[test]
fn only_formulas_are_guarded() {
    for text in ["-5", "+1.5e-3", "a=b", "", "-.5"] {
        assert_eq!(report::spreadsheet_text(text), text);
    }
    for text in ["=1", "-1+1", "@x", "+A1", " =1", "\t1", "-inf"] {
        assert_eq!(report::spreadsheet_text(text), format!("'{text}"));
    }
}

#[test]
fn ragged_rows_lose_nothing() {
    let mut table = Table::new(["a"]);
    table.push(["1", "2"]);
    table.push(["3"]);
    assert_eq!(table.csv(), "a,\n1,2\n3,\n");
}

fn every_panel(name: &str, values: &[f64]) -> Figure {
    let series = || {
        Series::new(name, values.iter().map(|&v| (v, v))).band(values.iter().map(|&v| (v / 2.0, v)))
    };
    let named = || values.iter().take(12).map(|&value| (name, value));
    let chart = |axis: Axis| Chart::new(name, axis.clone(), axis).marks(name, values.to_vec());
    let panels: [Panel; 6] = [
        chart(Axis::new(name)).line(series()).into(),
        chart(Axis::new(name).log()).scatter(series()).into(),
        Chart::calibration(name).marked_line(series()).into(),
        Bars::new(name, named()).into(),
        HeatMap::new(name, named().map(|bar| bar.0)).row(name, values.to_vec()).into(),
        RankDiagram::new(name, named(), values.first().copied().unwrap_or(1.0)).into(),
    ];
    Figure::grid(name, 2, panels)
}

#[test]
fn any_data_gives_a_small_well_formed_figure() {
    let long: Vec<f64> = (0..200_000).map(f64::from).collect();
    let odd = [f64::NAN, f64::INFINITY, f64::MAX, f64::MIN, 5e-324];
    let cases = [&[][..], &[0.0], &[3.0; 4], &[-3.0], &[1.0, 1.0 + 1e-15], &odd, &odd[4..], &long];
    for values in cases {
        let svg = every_panel(HOSTILE, values).svg();
        let document = roxmltree::Document::parse(&svg).unwrap();
        assert!(!document.descendants().any(|node| node.has_tag_name("script")));
        assert!(document.descendants().any(|node| node.text() == Some("<script>\"a\"& [0m")));
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{values:?}");
        assert!(svg.len() < 250_000, "{} bytes", svg.len());
    }
}

#[test]
fn a_name_keeps_its_style_and_a_dozen_styles_differ() {
    let mut palette = Palette::default();
    let mut draw = |name: usize| {
        let svg = Figure::from(RankDiagram::new("", [(name.to_string(), 1.0)], 1.0))
            .svg_with(&mut palette);
        let line = svg.lines().find(|line| line.contains("stroke-width=\"1.6\"")).unwrap();
        line.split_once("stroke=").unwrap().1.to_owned()
    };
    let styles: Vec<_> = (0..12).map(&mut draw).collect();
    assert_eq!(draw(5), styles[5]);
    assert_eq!(styles.iter().collect::<std::collections::BTreeSet<_>>().len(), 12);
}

#[test]
fn a_page_holds_no_markup_of_the_user_and_links_to_nothing() {
    let mut page = Page::new(HOSTILE);
    page.heading(HOSTILE).paragraph(HOSTILE).warning(HOSTILE).table(&Table::new([HOSTILE]));
    let html = page.figure(every_panel(HOSTILE, &[1.0, 2.0])).html();
    assert!(!html.contains("<script") && !html.contains("src="));
    let [icons, own] = ["href=\"data:,\"", "href=\"#part-1\""].map(|it| html.matches(it).count());
    assert_eq!(html.matches("href=").count(), icons + own);
}
