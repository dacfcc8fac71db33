//! A report as a Word file. Every string is a run of text, so none can be a field, a link or markup.

use docx_rs::*;
use evenhand_error::{Error, Result};
use evenhand_stats::Verdict;

use super::charts::{Chart, png_of};
use super::passage::{self, Passage};
use super::report::Purpose;
use super::{Answer, Block, Exhibit, Quote, Report, TextTable};

// Lengths are in twentieths of a point, and type sizes in halves of one. The page is the PDF's.
const PAGE: (u32, u32) = (11906, 16838);
const MARGIN: i32 = 1134;
const WIDTH: usize = PAGE.0 as usize - 2 * MARGIN as usize;
const SMALL: usize = 16;
const INDENT: i32 = 260;
/// In Word's unit for pictures, of which a millimetre has 36,000.
const CHART: (f64, f64) = (160.0 * 36e3, 230.0 * 36e3);
const MUTED: &str = "52606D";
const RULE: &str = "D5DAE0";
const BULLETS: usize = 2;

pub(super) fn render(report: &Report, purpose: Purpose) -> Result<Vec<u8>> {
    let mut file = blank().add_paragraph(paragraph(&report.title).style("Title"));
    file = file.add_paragraph(Paragraph::new().add_run(run(&report.subtitle).color(MUTED)));
    for section in report.sections.iter().filter(|section| !section.blocks.is_empty()) {
        let heading = paragraph(&section.heading).style("Heading1").keep_next(true);
        let begins_page = matches!(section.blocks[0], Block::NewPage);
        file = file.add_paragraph(heading.page_break_before(begins_page));
        file = section.blocks.iter().try_fold(file, |file, block| add(file, block, purpose))?;
    }
    let mut bytes = std::io::Cursor::new(Vec::new());
    file.build().pack(&mut bytes).map_err(Error::internal)?;
    Ok(bytes.into_inner())
}

fn blank() -> Docx {
    let style = |id: &str, name: &str, size| {
        Style::new(id, StyleType::Paragraph).name(name).size(size).bold().q_format(true)
    };
    let heading = style("Heading1", "heading 1", 22).outline_lvl(0);
    let bullet = Level::new(
        0,
        Start::new(1),
        NumberFormat::new("bullet"),
        LevelText::new("•"),
        LevelJc::new("left"),
    )
    .indent(Some(INDENT), Some(SpecialIndentType::Hanging(INDENT)), None, None);
    let made = quiet(&format!("Made with Evenhand {}", env!("CARGO_PKG_VERSION")));
    Docx::new()
        .page_size(PAGE.0, PAGE.1)
        .page_margin(
            PageMargin::new().top(1020).bottom(1080).left(MARGIN).right(MARGIN).footer(560),
        )
        // The reader's computer may lack Inter, and its stand-in might be wider.
        .default_fonts(RunFonts::new().ascii("Arial").hi_ansi("Arial").cs("Arial"))
        .default_size(18)
        .default_line_spacing(LineSpacing::new().after(70))
        .add_style(style("Title", "Title", 34))
        .add_style(heading.line_spacing(LineSpacing::new().before(180).after(70)))
        .add_abstract_numbering(AbstractNumbering::new(BULLETS).add_level(bullet))
        .add_numbering(Numbering::new(BULLETS, BULLETS))
        .footer(Footer::new().add_paragraph(made))
}

fn add(file: Docx, block: &Block, purpose: Purpose) -> Result<Docx> {
    let spaced = |file: Docx, table| {
        let gap = LineSpacing::new().line_rule(LineSpacingType::Exact).line(100).after(0);
        file.add_table(table).add_paragraph(Paragraph::new().line_spacing(gap))
    };
    Ok(match block {
        Block::Finding(finding) => {
            let finding = finding.clone();
            let (question, verdict, qualified) = (String::new(), finding.verdict, None);
            let (headline, details) = (finding.headline, finding.details);
            spaced(file, answer(&Answer { question, verdict, qualified, headline, details }))
        }
        Block::Answer(given) => spaced(file, answer(given)),
        Block::Paragraph(text) => file.add_paragraph(paragraph(text)),
        Block::Warning(text) => {
            spaced(file, boxed(cell([paragraph(text).keep_next(true)]).shading(fill("FFF6E0"))))
        }
        Block::List(lines) => lines.iter().fold(file, |file, line| {
            file.add_paragraph(
                paragraph(line).numbering(NumberingId::new(BULLETS), IndentLevel::new(0)),
            )
        }),
        Block::Facts(facts) => {
            let row = |(label, value): &(String, String)| {
                vec![
                    cell([Paragraph::new().add_run(run(label).color(MUTED))]),
                    cell([paragraph(value)]),
                ]
            };
            spaced(file, table(facts.iter().map(row), vec![WIDTH / 4, WIDTH * 3 / 4]))
        }
        Block::Table(figures) => spaced(file, text_table(figures)),
        Block::Chart(chart) => {
            let file = file.add_paragraph(picture(chart)?).add_paragraph(quiet(&chart.caption));
            if purpose == Purpose::Memo { file } else { spaced(file, text_table(&chart.table)) }
        }
        Block::Example(example) => spaced(file, exhibit(&example.clone().into())),
        Block::Exhibit(shown) => spaced(file, exhibit(shown)),
        Block::Verbatim(label, text) => file
            .add_paragraph(quiet(label).keep_next(true))
            .add_paragraph(Paragraph::new().add_run(run(text).fonts(monospace()).size(SMALL))),
        Block::NewPage => file,
    })
}

fn run(text: &str) -> Run {
    // XML cannot hold these, and Word would call the file damaged.
    let is_no_xml =
        |it: char| (it.is_control() && it != '\t') || matches!(it, '\u{FFFE}' | '\u{FFFF}');
    text.split('\n').enumerate().fold(Run::new(), |run, (index, line)| {
        let run = if index > 0 { run.add_break(BreakType::TextWrapping) } else { run };
        run.add_text(line.trim_end_matches('\r').replace(is_no_xml, "\u{FFFD}"))
    })
}

fn paragraph(text: &str) -> Paragraph {
    Paragraph::new().add_run(run(text))
}

fn quiet(text: &str) -> Paragraph {
    Paragraph::new().add_run(run(text).size(SMALL).color(MUTED))
}

fn monospace() -> RunFonts {
    RunFonts::new().ascii("Courier New").hi_ansi("Courier New")
}

fn fill(colour: &str) -> Shading {
    Shading::new().fill(colour)
}

fn cell(paragraphs: impl IntoIterator<Item = Paragraph>) -> TableCell {
    paragraphs.into_iter().fold(TableCell::new(), TableCell::add_paragraph)
}

fn table(rows: impl IntoIterator<Item = Vec<TableCell>>, widths: Vec<usize>) -> Table {
    Table::without_borders(rows.into_iter().map(TableRow::new).collect())
        .set_grid(widths)
        .width(WIDTH, WidthType::Dxa)
        .layout(TableLayoutType::Fixed)
        .margins(TableCellMargins::new().margin(50, 100, 0, 100))
}

fn ruled(table: Table, positions: impl IntoIterator<Item = TableBorderPosition>) -> Table {
    positions
        .into_iter()
        .fold(table, |table, at| table.set_border(TableBorder::new(at).size(4).color(RULE)))
}

fn boxed(cell: TableCell) -> Table {
    table([vec![cell]], vec![WIDTH])
}

fn answer(answer: &Answer) -> Table {
    let tone = match answer.verdict {
        Verdict::Found if answer.qualified.is_none() => "B34F00",
        Verdict::NotFound => "007656",
        _ => MUTED,
    };
    let asked = run(format!("{}  ", answer.question).trim_start()).color(MUTED);
    let label = run(&answer.label().to_uppercase()).bold().size(SMALL).color(tone);
    let top = [
        Paragraph::new().add_run(asked).add_run(label).keep_next(true),
        Paragraph::new().add_run(run(&answer.headline).bold().size(20)),
    ];
    let details = answer.details.iter().map(|detail| paragraph(detail));
    boxed(cell(top.into_iter().chain(details)).shading(fill("F5F7FA")))
        .set_border(TableBorder::new(TableBorderPosition::Left).size(24).color(tone))
}

fn text_table(figures: &TextTable) -> Table {
    let rows = || std::iter::once(&figures.columns).chain(&figures.rows);
    let need = |column| {
        let longest =
            rows().filter_map(|row| row.get(column)).map(|it: &String| it.chars().count()).max();
        longest.unwrap_or(0).clamp(10, 40)
    };
    let needs = Vec::from_iter((0..figures.columns.len()).map(need));
    let widths = needs.iter().map(|need| WIDTH * need / needs.iter().sum::<usize>()).collect();
    let row = |(index, texts): (usize, &Vec<String>)| {
        let styled =
            |text: &String| if index == 0 { run(text).bold() } else { run(text) }.size(SMALL);
        texts.iter().map(|text| cell([Paragraph::new().add_run(styled(text))])).collect()
    };
    ruled(
        table(rows().enumerate().map(row), widths),
        [TableBorderPosition::InsideH, TableBorderPosition::Bottom],
    )
}

fn picture(chart: &Chart) -> Result<Paragraph> {
    let (width, height) = (f64::from(chart.width), f64::from(chart.height));
    let scale = (CHART.0 / width).min(CHART.1 / height);
    let picture = Pic::new_with_dimensions(png_of(&chart.svg)?, chart.width, chart.height)
        .size((width * scale) as u32, (height * scale) as u32);
    Ok(Paragraph::new().add_run(Run::new().add_image(picture)).keep_next(true))
}

fn exhibit(shown: &Exhibit) -> Table {
    let across = |paragraphs: Vec<Paragraph>| {
        (!paragraphs.is_empty()).then(|| vec![cell(paragraphs).grid_span(2)])
    };
    let quote = |quote: &Quote, span| {
        let label =
            Vec::from_iter([&*quote.label, &quote.note].into_iter().filter(|it| !it.is_empty()));
        let lines = quote.text.iter().flat_map(|text| lines(text, false));
        cell(std::iter::once(quiet(&label.join(" · ")).keep_next(true)).chain(lines))
            .grid_span(span)
    };
    let prompt =
        shown.prompt.iter().flat_map(|prompt| lines(prompt, true)).map(|line| line.keep_next(true));
    let mut below =
        Vec::from_iter((!shown.notes.is_empty()).then(|| quiet(&shown.notes.join(" · "))));
    below.extend((!shown.comment.is_empty()).then(|| {
        Paragraph::new().add_run(run("The reviewer’s note: ").bold()).add_run(run(&shown.comment))
    }));
    let quotes =
        shown.rows.iter().map(|row| row.iter().map(|it| quote(it, 2 / row.len())).collect());
    let rows = across(prompt.collect()).into_iter().chain(quotes).chain(across(below));
    use TableBorderPosition::*;
    ruled(table(rows, vec![WIDTH / 2; 2]), [Top, Right, Bottom, Left])
}

type Styling = fn(Run) -> Run;

fn lines(text: &Passage, bold: bool) -> impl Iterator<Item = Paragraph> {
    let styled = move |part: &passage::Run| {
        let styles: [(bool, Styling); 5] = [
            (bold || part.bold, Run::bold),
            (part.italic, Run::italic),
            (part.struck, Run::strike),
            (part.code, |run| run.fonts(monospace())),
            (part.marked, |run| run.shading(fill("FFE9A8"))),
        ];
        styles
            .into_iter()
            .filter(|style| style.0)
            .fold(run(&part.text).size(17), |run, style| style.1(run))
    };
    text.0.iter().map(move |line| {
        let marker = line.marker.iter().map(|marker| run(&format!("{marker} ")).size(17));
        let cells = line.cells.iter().enumerate().flat_map(|(index, runs)| {
            (index > 0).then(|| run(" | ").color(MUTED)).into_iter().chain(runs.iter().map(styled))
        });
        let indented =
            Paragraph::new().indent(Some(INDENT / 2 * line.depth as i32), None, None, None);
        marker.chain(cells).fold(indented, Paragraph::add_run)
    })
}
