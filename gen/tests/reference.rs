//! `machdesc doc`, as a browser shows it.

mod support;

use std::process::Command;

use insta::assert_snapshot;
use support::{Folder, Outcome, has_program};

const CPU: &str = r##"(define_mode_iterator W [HI SI])
(define_attr "unit" "alu,mem" (const_string "alu"))
(define_cpu_unit "slot")
(define_insn_reservation "any" 3 (eq_attr "unit" "alu,mem") "slot*2")
;; Moves <b>anything</b>.
(define_insn "mov<mode>"
  [(set (match_operand:W 0 "nonimmediate_operand" "=r,m") (match_operand:W 1 "general_operand" "ri,r"))]
  ""
  "@
   load %0,%1
   store </script><img src=x onerror=document.write(1)>"
  [(set_attr "unit" "alu,mem")])
(define_insn "*a \"#%/'<i" [(const_int 0)] "" "first")
(define_insn "*a \"#%/'<i" [(const_int 1)] "" "second")
"##;

fn site() -> Folder {
    let folder = Folder::with(&[("cpu.md", CPU)]);
    assert_eq!(
        folder.machdesc(&["doc", "cpu.md", "--out-dir=site"]).success(),
        "site/index.html\n"
    );
    folder
}

/// The element that starts with `tag`, once the page at `address` has loaded.
fn shown(site: &Folder, address: &str, tag: &str) -> String {
    let folder = site.path().display();
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--dump-dom",
    ]);
    chromium.arg(format!("--user-data-dir={folder}/profile"));
    let page =
        Outcome::of(chromium.arg(format!("file://{folder}/site/index.html{address}"))).success();
    let inside = page.split_once(&format!("<{tag}")).unwrap().1.split_once('>').unwrap().1;
    inside
        .split_once(&format!("</{tag}>"))
        .unwrap()
        .0
        .replace("<tr>", "\n<tr>")
        .replace("<h2>", "\n<h2>")
}

#[test]
fn text_from_a_description_is_escaped() {
    let pages = site().read("site/data/0.js");
    assert!(
        pages.contains("store &#60;/script&#62;")
            && !pages.contains("<img")
            && !pages.contains("<b>")
    );
}

#[test]
fn a_browser_shows_a_pattern_and_searches() {
    if !has_program("chromium") {
        return;
    }
    let site = site();
    assert_snapshot!(shown(&site, "#insn/movsi", "main"), @r##"
    <h1>movsi</h1><p class="place">insn, cpu.md:6</p><p>Moves &lt;b&gt;anything&lt;/b&gt;.</p>
    <h2>Iterators</h2><div class="wide"><table><tbody>
    <tr><th>Iterator</th><th>Value here</th></tr>
    <tr><td><a href="#iterator/W">W</a></td><td>SI</td></tr></tbody></table></div>
    <h2>Operands</h2><div class="wide"><table><tbody>
    <tr><th>Number</th><th>Mode</th><th>Predicate</th><th>Constraints</th></tr>
    <tr><td>0</td><td>SI</td><td><a href="#predicate/nonimmediate_operand">nonimmediate_operand</a></td><td>=r,m</td></tr>
    <tr><td>1</td><td>SI</td><td><a href="#predicate/general_operand">general_operand</a></td><td>ri,r</td></tr></tbody></table></div>
    <h2>Alternatives</h2><div class="wide"><table><tbody>
    <tr><th></th><th>%0</th><th>%1</th><th>Output</th><th><a href="#attribute/unit">unit</a></th></tr>
    <tr><td>0</td><td>=<a href="#constraint/r">r</a></td><td><a href="#constraint/r">r</a><a href="#constraint/i">i</a></td><td>load %0,%1</td><td>alu</td></tr>
    <tr><td>1</td><td><a href="#constraint/m">m</a></td><td><a href="#constraint/r">r</a></td><td>store &lt;/script&gt;&lt;img src=x onerror=document.write(1)&gt;</td><td>mem</td></tr></tbody></table></div>
    <h2>Definition</h2><pre>(define_insn "movsi"
      [(set (match_operand:SI 0 "nonimmediate_operand" "=r,m")
            (match_operand:SI 1 "general_operand" "ri,r"))]
      ""
      "@
       load %0,%1
       store &lt;/script&gt;&lt;img src=x onerror=document.write(1)&gt;"
      [(set_attr "unit" "alu,mem")])</pre>
    "##);
    let results = shown(&site, "?q=SECOND", "ol");
    assert_snapshot!(results, @r##"<li><a href="#insn/*a%20%22%23%25/'%3Ci/2">*a "#%/'&lt;i<small>insn</small></a></li>"##);
    let address = results.split('"').nth(1).unwrap();
    assert!(shown(&site, address, "main").contains("<td>second</td>"));
}
