// The layout of every PDF. report.html and word.rs lay out the same blocks.
#let (report, purpose, spare, version, lacks_letters) = json("report.json")
#let (ink, muted, rule, shade) = (rgb("1f2933"), rgb("52606d"), rgb("d5dae0"), rgb("f5f7fa"))
#let tones = (found: rgb("d55e00"), not_found: rgb("009e73"), cannot_tell: rgb("5f6b7a"))
#let (page-height, mono) = (297mm - 37mm, "DejaVu Sans Mono")
#let quiet(body) = text(8pt, fill: muted, body)

#set document(title: report.title)
#set text(font: ("Inter", "DejaVu Sans"), size: 9.25pt, fill: ink, lang: "en")
#set par(leading: 0.62em, spacing: 1.15em)
#set list(spacing: 0.85em)
#set page(paper: "a4", margin: (x: 20mm, top: 18mm, bottom: 19mm), footer: context quiet[
  Made with Evenhand #version #h(1fr) Page #counter(page).display("1 of 1", both: true)
])
#show title: set text(17pt, weight: "bold")
#show title: set block(below: 0.6em)
#show heading: set text(11pt, weight: "bold")
#show heading: set block(above: 1.45em, below: 0.75em)
#show figure: set align(left)
#show figure.caption: caption => quiet(caption.body)
// An address or a hash has no place to break, and would run off the page.
#show regex("[!-~]{33,}"): word => word.text.clusters().chunks(4).map(chunk => box(chunk.join())).join()

// In the direction of its first letter.
#let directed(words, body) = {
  let is-rtl = words.contains(regex("^\\P{L}*[\\p{Arabic}\\p{Hebrew}]"))
  if is-rtl { block(width: 100%, text(dir: rtl, align(start, body))) } else { body }
}

#let run(run) = {
  let body = run.text
  if run.code { body = text(font: mono, size: 0.9em, body) }
  if run.bold { body = strong(body) }
  if run.italic { body = emph(body) }
  if run.struck { body = strike(body) }
  if run.marked { highlight(fill: rgb("ffe9a8"), body) } else { body }
}

#let passage(lines) = for line in lines {
  let cells = line.cells.map(runs => directed(runs.map(run => run.text).join(default: ""), runs.map(run).join()))
  let body = if cells.len() == 1 { cells.first() } else { grid(columns: (1fr,) * cells.len(), gutter: 4pt, ..cells) }
  if line.marker != none { body = list(marker: line.marker, body) }
  let depth = line.depth - int(line.marker != none)
  block(spacing: 1.05em, inset: (left: calc.max(depth, 0) * 1em), body)
}

#let figures(data) = {
  set text(8.25pt)
  table(
    columns: data.columns.len(),
    stroke: (_, row) => (bottom: 0.5pt + if row == 0 { muted } else { rule }),
    inset: (left: 0pt, right: 12pt, y: 4pt),
    table.header(..data.columns.map(strong)),
    ..data.rows.flatten(),
  )
}

#let finding(finding) = {
  let qualified = finding.at("qualified", default: none)
  let tone = tones.at(if qualified == none { finding.verdict } else { "cannot_tell" })
  let label = if qualified == none { finding.verdict.replace("_", " ") } else { qualified }
  block(width: 100%, fill: shade, stroke: (left: 3pt + tone), inset: (x: 10pt, y: 8pt), spacing: 0.8em, {
    set par(spacing: 0.95em)
    block(sticky: true, {
      if "question" in finding { text(fill: muted, finding.question) + h(0.7em) }
      text(8pt, weight: "bold", fill: tone.darken(25%), upper(label))
    })
    par(text(10.25pt, weight: "semibold", finding.headline))
    finding.details.map(par).join()
  })
}

#let chart(chart) = {
  // A tall one shrinks to its page, and its table keeps the figures legible.
  let width = calc.min(160mm, (page-height - 30mm) * chart.width / chart.height)
  let rows = chart.table.rows.map(row => chart.table.columns.zip(row).map(pair => pair.join(": ")).join(", "))
  let alt = chart.title + ". " + if purpose == "memo" { rows.join(". ") } else { "Its figures are at the end, as a table." }
  figure(image(bytes(chart.svg), format: "svg", width: width, alt: alt), caption: chart.caption, numbering: none)
}

// A few lines stay on one page.
#let is-long(exhibit) = {
  let lines = (exhibit.prompt, ..exhibit.rows.flatten().map(quote => quote.text)).filter(it => it != none).flatten()
  let letters = lines.map(line => line.cells.flatten().map(run => run.text.len())).flatten().sum(default: 0)
  lines.len() > 8 or letters + exhibit.comment.len() > 2400
}

#let exhibit(exhibit) = block(breakable: is-long(exhibit), width: 100%, stroke: 0.5pt + rule, radius: 3pt, inset: 8pt, {
  set text(8.5pt)
  if exhibit.notes != () { block(sticky: true, quiet(exhibit.notes.join(" · "))) }
  if exhibit.prompt != none { block(sticky: true, text(weight: "semibold", passage(exhibit.prompt))) }
  for row in exhibit.rows {
    grid(columns: (1fr,) * row.len(), gutter: 12pt, ..row.map(quote => {
      block(sticky: true, below: 0.9em, quiet((quote.label, quote.note).filter(it => it != "").join(" · ")))
      if quote.text != none { passage(quote.text) }
    }))
  }
  if exhibit.comment != "" { par[*The reviewer’s note:* #exhibit.comment] }
})

#let blocks = (
  finding: finding,
  paragraph: words => directed(words, par(words)),
  warning: words => block(width: 100%, fill: rgb("fff6e0"), inset: 6pt, sticky: true, text(8.25pt, words)),
  list: lines => list(..lines),
  facts: facts => table(
    columns: (26%, 1fr),
    stroke: none,
    inset: (left: 0pt, y: 3pt),
    ..facts.map(((label, value)) => (text(fill: muted, label), value)).flatten(),
  ),
  table: figures,
  chart: chart,
  exhibit: exhibit,
  verbatim: ((label, words)) => {
    block(sticky: true, below: 0.5em, quiet(label))
    block(width: 100%, fill: shade, inset: 6pt, text(7.5pt, font: mono, words))
  },
)

#title()
#text(fill: muted, report.subtitle)

// The first box of each font cannot be copied as its letter, so these take its place.
#if lacks_letters {
  let styles = (text, strong, emph, text.with(weight: "semibold"), text.with(font: mono))
  par(quiet[This computer has no font for some letters, so they appear as boxes (#styles.map(style => style("\u{10FFFC}")).join()). Saved as a web page, the report shows them on any computer that has one.])
}

#for section in report.sections.filter(section => section.blocks != ()) {
  if section.blocks.first().block == "new_page" { pagebreak(weak: true) }
  heading(section.heading)
  for item in section.blocks.filter(item => "body" in item) { blocks.at(item.block)(item.body) }
}

#let charts = report.sections.map(section => section.blocks).flatten().filter(item => item.block == "chart")
#if purpose == "report" and charts != () {
  heading[The charts’ figures]
  for item in charts { block(sticky: true, above: 1.4em, strong(item.body.title)) + figures(item.body.table) }
}

#if spare > 0 { block(height: spare * page-height, breakable: false) }
